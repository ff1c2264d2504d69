import numpy as np
import pytest

from jamline.models.ear.traits import Traits
from jamline.models.errors import UserError
from jamline.models.hearing import Sound
from jamline.training.ear.examples import Examples, gather
from jamline.training.ear.takes import Label
from jamline.training.recordings import deal


def test_an_artist_stays_in_one_fold_across_sets():
    artists = [f"artist-{number % 20}" for number in range(100)]
    labels = [Label(Sound.MUSIC, artist, str(number)) for number, artist in enumerate(artists)]
    sets = np.array(["rated"] * 70 + ["awkward"] * 30)
    folds = Examples(sets, labels, Traits(*[np.zeros(100)] * 5), {}).folds()
    assert folds.tolist() == [deal(artists)[artist] for artist in artists]
    assert np.bincount(folds).tolist() == [20] * 5


def test_a_folder_without_ratings_is_named(tmp_path):
    with pytest.raises(UserError, match=r"no ratings\.csv"):
        gather(tmp_path, tmp_path)
