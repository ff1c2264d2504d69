from jamline.models import prosody
from jamline.models.moods import Mood
from jamline.models.songs import script
from jamline.models.songs.rhymes import Ending, Rhymebook
from jamline.models.writing.lexicon import Lexicon

LINES = ["I kept the light", "It burned all day", "It burned all night"]


def test_each_line_is_told_how_it_has_to_end(shelf):
    book = Rhymebook(shelf.get(Lexicon), Mood.LONELY, lambda word: word != "right")
    assert book.ending("ABCB", [], 0) == Ending()
    assert book.ending("ABAB", [], 0) == Ending(needs_answer=True)
    assert book.ending("AaA", LINES[:1], 1) == Ending(echo="light")
    # A band's line further on is rhymed with too.
    ending = book.ending("ABAB", ["", "Sit tight", LINES[2], ""], 0)
    assert ending.rhymes and all(prosody.rhymes(word, "night") for word in ending.rhymes)
    assert not {"right", "tight"} & {*ending.rhymes}
    assert script.hints(8, ending) == f" eight rhyme {' '.join(ending.rhymes[:4])}\n"


def test_a_line_that_needs_an_answer_should_end_on_an_easy_word(shelf):
    book = Rhymebook(shelf.get(Lexicon), Mood.LONELY)
    assert not book.is_answerable("Out in the kitchen")
    assert book.ease("Out in the night") > book.ease("Out on the table")
