import random

import pytest

from jamline.models.songs.arrangement import arrange
from jamline.models.songs.song import MOST_KEPT, SongOrder


@pytest.mark.parametrize("start", ["", "I left", "A whole line."])
@pytest.mark.parametrize("count", range(1, MOST_KEPT + 1))
def test_every_kept_line_has_a_seat_and_the_first_is_the_hook(count, start):
    kept = [f"line {number}" for number in range(count)]
    plan = arrange(SongOrder(genres=["pop"], kept=kept, start=start), random.Random(count))
    seated = [line.text for name in set(plan.sung) for line in plan.given[name].values()]
    assert sorted({*seated} - {start}) == sorted(kept)
    assert plan.given["Chorus"][0].text == kept[0] and plan.sung.count("Chorus") >= 2
    first = plan.given["Verse 1"].get(0)
    assert not start or (first.text if first else plan.start) == start
