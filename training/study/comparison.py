"""Every engine on the same clips by held-out artists, for graders to judge blind."""

import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.lines import LineMemory
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.steering import Engine
from jamline.models.values import Value
from jamline.training.corpus import append_rows, read_rows
from jamline.training.ear.held_out import heard_out_of_fold
from jamline.training.progress import track
from jamline.training.recordings import RatedTrack, cut_clips, read_samples, split_tracks
from jamline.training.sheets import GRADES, RUBRIC, Item, read_answers, share, write_sheet
from jamline.training.study import offers

_RANKERS = {"shipped": "as shipped", "bert": "BERT for all"}
_LETTERS = "ABCDEF"
_PICK = (
    "Listeners rated a clip of music. Give the letter of the lyric line that best fits that music"
    " and that a songwriter would most want to use."
)


class Offer(Value):
    clip: str
    ratings: str
    seconds: float
    distinct: int  # candidates, of 100 started
    lines: dict[str, str | None]  # by ranker


def _described(rated: RatedTrack) -> str:
    felt = sorted(rated.emotions.items(), key=lambda pair: -pair[1])
    shares = ", ".join(f"{name.replace('_', ' ')} {part:.0%}" for name, part in felt)
    return f"{rated.genre.capitalize()} music. Listeners who felt each emotion: {shares}."


def _offers(folder: Path, engine: Engine) -> list[Offer]:
    path = folder / f"{engine}.jsonl"
    return read_rows(path, Offer) if path.exists() else []


def write_lines(
    options: ModelOptions,
    data: Path,
    cache: Path,
    folder: Path,
    engines: Sequence[Engine],
    clips: int,
) -> None:
    """Adds whatever ENGINE.jsonl lacks. The ear that hears a clip never trained on its artist."""
    shelf, bert_shelf = Shelf(options.model_copy(update={"bert_ranker_dir": None})), Shelf(options)
    held_out = {rated.path for rated in split_tracks(data)[1]}
    tracks = [pair for pair in heard_out_of_fold(data, cache) if pair[0].path in held_out]
    chosen = [
        (rated, index, heard[index])
        for index in (1, 4, 2, 3, 0)
        for rated, heard in tracks
        if index < len(heard) and heard[index].mood is not None
    ][:clips]
    folder.mkdir(parents=True, exist_ok=True)
    for engine in engines:
        done = len(_offers(folder, engine))
        for seed, (rated, index, heard) in track(list(enumerate(chosen))[done:], engine):
            samples = cut_clips(read_samples(rated.path))[index]
            began = time.perf_counter()
            written = offers.write(shelf, engine, heard, samples, LineMemory(), seed)
            seconds = time.perf_counter() - began
            lines = {"shipped": next((line.text for line in written.shown), None)}
            if options.bert_ranker_dir is not None:
                lines["bert"] = offers.berts_choice(bert_shelf, written, heard, ())
            offer = Offer(
                clip=f"{rated.path.stem}-{index}",
                ratings=_described(rated),
                seconds=seconds,
                distinct=len(written.candidates),
                lines=lines,
            )
            append_rows(folder / f"{engine}.jsonl", [offer])


def _written(folder: Path) -> tuple[dict[Engine, list[Offer]], list[str]]:
    """The offers for the clips that every engine has done, and the rankers that all used."""
    found = {engine: rows for engine in Engine if (rows := _offers(folder, engine))}
    if not found:
        raise UserError(f"{folder} holds no lines: run `jamline evaluate engines` with --data.")
    shared = min(map(len, found.values()))
    found = {engine: rows[:shared] for engine, rows in found.items()}
    every = [offer for rows in found.values() for offer in rows]
    return found, [ranker for ranker in _RANKERS if all(ranker in offer.lines for offer in every)]


def _pick_items(found: dict[Engine, list[Offer]], ranker: str) -> Iterator[Item]:
    for row in zip(*found.values(), strict=True):
        lines = [
            (engine.value, line)
            for engine, offer in zip(found, row, strict=True)
            if (line := offer.lines[ranker])
        ]
        random.Random(row[0].clip + ranker).shuffle(lines)
        lettered = dict(zip(_LETTERS, lines, strict=False))
        if lettered:
            question = [row[0].ratings, *(f"{key}: {line}" for key, (_, line) in lettered.items())]
            hidden = {key: engine for key, (engine, _) in lettered.items()}
            yield Item("\n".join(question), tuple(lettered), hidden)


def write_sheets(folder: Path) -> list[Path]:
    found, rankers = _written(folder)
    lines = {offer.lines[ranker] for rows in found.values() for offer in rows for ranker in rankers}
    graded = [Item(line, GRADES, {}) for line in sorted(filter(None, lines))]
    return [
        write_sheet(folder, "grades", RUBRIC, graded),
        *(
            write_sheet(folder, f"picks-{ranker}", _PICK, list(_pick_items(found, ranker)))
            for ranker in rankers
        ),
    ]


def table(folder: Path) -> str:
    """In Markdown, from the sheets as the graders filled them in."""
    found, rankers = _written(folder)
    grades = {item.question: answer for item, answer in read_answers(folder, "grades")}
    rows = [
        "| Engine | Ranker | Seconds a clip | Distinct of 100 | Different words shown | Keepers |"
        " Blind picks |",
        "|---|---|---|---|---|---|---|",
    ]
    for ranker in rankers:
        picks = [item.key[answer] for item, answer in read_answers(folder, f"picks-{ranker}")]
        for engine, offered in found.items():
            shown = [offer.lines[ranker] or "" for offer in offered]
            cells = [
                f"`{engine}`",
                _RANKERS[ranker],
                f"{median(offer.seconds for offer in offered):.2f}" if ranker == "shipped" else "",
                f"{fmean(offer.distinct for offer in offered):.0f}",
                str(len({word for line in shown for word in prosody.content_words(line)})),
                share([grades.get(line) == "2" for line in shown]),
                str(picks.count(engine.value)),
            ]
            rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)
