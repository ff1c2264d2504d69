"""What `jamline train songs` does."""

from pathlib import Path

from jamline.models.device import choose_device
from jamline.models.errors import UserError
from jamline.models.hub import LYRICIST_BASE, base_model
from jamline.models.lyricist import engine
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.songs import genreator, writer
from jamline.models.writing.lexicon import Lexicon
from jamline.training.songs import adapter
from jamline.training.songs import gpt2 as report
from jamline.training.songs.collection import corpus_songs, folder_songs, graded_songs

_FOLDER_EPOCHS = 3


def train_writer(
    folder: Path | None,
    genre: str | None,
    out: Path,
    *,
    gpt2: bool,
    epochs: int | None = None,
    rate: float | None = None,
) -> Path:
    """Returns what JAMLINE_SONGS_ADAPTER should name."""
    options = ModelOptions()
    shelf, device = Shelf(options), choose_device(options)
    songs = folder_songs(shelf, folder, genre) if folder else corpus_songs()
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write to {out}: {error.strerror}.") from None
    if gpt2:
        base, result = base_model(genreator.BASE, options.models_dir), out / "gpt2"
        report.train_gpt2(songs, base, result, device, epochs or report.EPOCHS, rate or report.RATE)
    else:
        base, result = base_model(LYRICIST_BASE, options.models_dir), out / writer.ADAPTER.name
        # A band's few songs could not teach the layout as well as their voice.
        start, usual = (writer.ADAPTER, _FOLDER_EPOCHS) if folder else (engine.ADAPTER, 1)
        lexicon, epochs, rate = shelf.get(Lexicon), epochs or usual, rate or adapter.RATE
        # Enough grades to keep the judge in step, but not to drown a band's few songs.
        graded = graded_songs()[-max(1, len(songs) // 4) :]
        adapter.train_adapter(songs, graded, lexicon, base, start, result, epochs, rate)
    return result
