"""What `jamline train songs` does."""

from pathlib import Path

from jamline.models.device import choose_device
from jamline.models.errors import UserError
from jamline.models.hub import LYRICIST_BASE, base_model
from jamline.models.lyricist import engine
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.songs import genreator, writer
from jamline.training.songs import adapter
from jamline.training.songs import gpt2 as report
from jamline.training.songs.collection import corpus_songs, folder_songs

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
    songs = folder_songs(Shelf(options), folder, genre) if folder else corpus_songs()
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write to {out}: {error.strerror}.") from None
    if gpt2:
        base, result = base_model(genreator.BASE, options.models_dir), out / "gpt2"
        device = choose_device(options)
        report.train_gpt2(songs, base, result, device, epochs or report.EPOCHS, rate or report.RATE)
    else:
        base, result = base_model(LYRICIST_BASE, options.models_dir), out / writer.ADAPTER.name
        # A band's few songs could not teach the layout as well as their voice.
        start, usual = (writer.ADAPTER, _FOLDER_EPOCHS) if folder else (engine.ADAPTER, 1)
        adapter.train_adapter(songs, base, start, result, epochs or usual, rate or adapter.RATE)
    return result
