"""The command groups. Commands import their libraries when they run, so that help is instant."""

import typer


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they would print local variables, tokens among them
    )


app = _group("Listens to a band and offers lyric lines that fit.")
train = _group("Train a model.")
evaluate = _group("Measure a model.")
corpus = _group("Gather lyrics to train on.")

app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")
app.add_typer(corpus, name="corpus")
