import re

from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.bot.discord.text import plain, shorten, width
from jamline.pipeline.store.text import one_line

PIECES = [*"\\*_~|`[]<>#@-+:./ \n1a🎸\u202e", "https://", "discord.gg/", "@everyone"]
texts = st.lists(st.sampled_from(PIECES) | st.characters()).map("".join)
quick = settings(max_examples=150, deadline=None, derandomize=True)


@quick
@given(texts)
def test_escaping_keeps_the_words_and_leaves_no_markup(text):
    escaped = plain(text, 10**6)
    assert re.sub(r"\\(.)", r"\1", escaped) == one_line(text)
    bare = re.sub(r"\\.", "E", escaped)
    assert not re.search(r"[\\*_~|`\[\]<>#@\n]|://|discord\.gg/|^[-+]", bare)


@quick
@given(texts, st.integers(2, 30))
def test_a_shortened_text_fits_and_cannot_escape_what_follows_it(text, room):
    assert width(shorten(one_line(text), room)) <= room
    escaped = plain(text, room)
    assert width(escaped) <= room
    assert "\\" not in re.sub(r"\\[^…]", "", escaped)


def test_an_ordinary_line_is_left_alone():
    line = "It's 3:15, and the well-worn road (ours) goes on... right?"
    assert plain(line) == line
