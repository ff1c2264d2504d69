"""The shipped song writer."""

import pytest
import torch
from safetensors.torch import save

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.moods import Mood
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.songs import script, writer
from jamline.models.songs.doubling import doublings
from jamline.models.songs.page import Page
from jamline.models.songs.schemes import holds
from jamline.models.songs.song import SongLine, SongOrder
from jamline.models.songs.writer import SongWriter
from tests.pipeline.studio.fakes import ferry_song

KEPT = ("your coat still holds the door", "Zoë's orange", "Nobody wound the kitchen clock")


def test_a_song_opens_as_asked_keeps_the_bands_lines_and_rhymes(shelf):
    order = SongOrder(genres=["folk", "pop"], start="I left", kept=KEPT, avoid=["night"])
    song = SongWriter(shelf, 1).write(order)
    assert song.title and song.lines[0].text.startswith(("I left ", "I left,"))
    assert [section.name for section in song.sung][:4] == ["Verse 1", "Chorus", "Verse 2", "Chorus"]
    assert song.sung[1].lines[0] == SongLine(text=KEPT[0], locked=True)
    assert {line.text for line in song.lines if line.locked} == set(KEPT)
    assert all(holds(section.texts, section.scheme) for section in song.sections)
    assert "night" not in prosody.words(" ".join(song.sung_texts))


def test_a_rewrite_keeps_locks_metre_and_rhyme(shelf):
    song = ferry_song().with_line(4, SongLine(text="And whistled them instead", locked=True))
    new = SongWriter(shelf, 1).rewrite(song, 0)
    before, after = song.sections[0].texts, new.sections[0].texts
    assert new.sections[1:] == song.sections[1:]
    assert set(before) & set(after) == {before[3]}
    assert prosody.rhymes(after[1], after[3])
    assert all(
        abs(prosody.syllables(one) - prosody.syllables(other)) <= 2
        for one, other in zip(before, after, strict=True)
    )


def test_five_alternatives_in_the_lines_metre_and_rhyme(shelf):
    song = ferry_song()
    texts = SongWriter(shelf, 1).alternatives(song, 10, 5)
    assert len({*texts} - {song.lines[9].text}) == 5
    assert all(prosody.syllables(text) == 6 and prosody.rhymes(text, "street") for text in texts)


@pytest.mark.parametrize("luck", [0.0, 1.0])
@torch.inference_mode()
def test_words_are_doubled_only_when_the_model_announces_it(shelf, monkeypatch, luck):
    pen = SongWriter(shelf, 1)._pen(Mood.EUPHORIC, [Genre.POP], [], [])
    monkeypatch.setattr(pen._rng, "random", lambda: luck)
    pen.page.write(script.subject("Hold On, Hold On"))
    given = {1: SongLine(text="We are nearly there")}
    chorus = pen.section("Chorus", Genre.POP, ["AB"], given, tunes=["Hold on to the rail for me"])
    assert bool(doublings(chorus.texts[0])) == (luck == 0)


@torch.inference_mode()
def test_a_trial_sees_only_its_own_line_and_can_be_kept(shelf):
    network = shelf.get(writer._load_network)
    straight, branched = Page(network, []), Page(network, [])
    straight.write("sad song\n", "I left the", " porch light")
    branched.write("sad song\n")
    end = branched.end()
    _, wanted = branched.extend([(end, network.encode(text)) for text in ("We ran", "I left the")])
    branched.keep(wanted)
    branched.write(" porch light")
    difference = straight.end().odds.exp() - branched.end().odds.exp()
    assert difference.abs().sum() < 0.2  # int8 rounding; a leak between trials changes it all


@pytest.mark.parametrize("content", [b"not weights", save({"other": torch.ones(1)})], ids=len)
def test_a_wrong_adapter_is_named(tmp_path, content):
    (tmp_path / "notes.txt").write_bytes(content)
    with pytest.raises(UserError, match="JAMLINE_SONGS_ADAPTER"):
        shelf = Shelf(ModelOptions(songs_adapter=tmp_path / "notes.txt"))
        SongWriter(shelf, 0).write(SongOrder(genres=["pop"]))
