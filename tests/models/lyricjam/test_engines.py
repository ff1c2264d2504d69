import numpy as np
import pytest

from jamline.models.engines import Brief, Order
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.lyricist.prompts import Hints
from jamline.models.lyricjam import LyricJam
from jamline.models.lyricjam.networks import ENGINES
from jamline.models.lyricjam.vocabulary import Vocabulary
from jamline.models.moods import Mood
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.steering import Steering

NOISE = np.random.default_rng(0).normal(0, 0.1, 160_000).astype(np.float32)
TONE = np.sin(np.arange(70_000, dtype=np.float32) / 9)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_shipped_engines_write_varied_lines_from_the_clip(shelf, engine):
    def write(samples):
        orders = (Order(Mood.TENDER, Genre.FOLK, Hints(), 100),)
        drafts = shelf.get(LyricJam).write(Brief(orders, Steering(engine=engine), 7, samples))
        return [draft.text for draft in drafts]

    lines = write(NOISE)
    assert len(set(lines)) > 90
    assert write(NOISE) == lines != write(TONE)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(UserError, match="JAMLINE_LYRICJAM_DIR"):
        LyricJam(Shelf(ModelOptions(lyricjam_dir=tmp_path)))


def test_words_keep_their_usual_spelling():
    vocabulary = Vocabulary.of(["Rain, and I’m runnin' till Monday", "Café rain"], most=100)
    assert vocabulary.decode(vocabulary.encode("monday RAIN, i'm runnin' café")) == (
        "Monday rain, I'm runnin' café"
    )
