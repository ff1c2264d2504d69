"""The real client, against a loopback server that answers with the markup its source parses."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from lyricsgenius import Genius

from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.training.songs.genius import clean, connect, fetch

SONG = """<div data-lyrics-container="true"><div class="LyricsHeader__Title">3 Contributors</div>
[Verse 1: Someone]<br/>The kettle's on<br/><a>The cat is out</a><br/><br/>\
[Chorus]<br/>Café, café</div>"""


def listing(numbers):
    item = """<li><a href="https://genius.com/Band-song-{0}-lyrics">
    <span class="title_with_artists"><span>Song {0}</span> by <span>Band</span></span></a></li>"""
    return f'<ul class="song_list">{"".join(map(item.format, numbers))}</ul>'


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        pages = {
            "/tags/r-b/all?page=1": listing(range(20)),
            "/tags/r-b/all?page=2": listing(range(20, 23)),
            "/Band-song-1-lyrics": "<p>This song is an instrumental</p>",
        }
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(pages.get(self.path, SONG).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.asked = []
        for root in ("WEB_ROOT", "API_ROOT", "PUBLIC_API_ROOT"):
            monkeypatch.setattr(Genius, root, f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("GENIUS_ACCESS_TOKEN", "made-up")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_fetching_pages_through_a_tag_and_resumes(site, tmp_path):
    client = connect()
    client.sleep_time = 0
    assert fetch(client, Genre.RNB, 3, tmp_path) == 3
    saved = (tmp_path / "rnb" / "Band-song-0-lyrics.txt").read_text("utf-8")
    assert saved == "Title: Song 0\n\nThe kettle's on\nThe cat is out\n\nCafé, café\n"
    assert fetch(client, Genre.RNB, 1000, tmp_path) == 22
    assert site.asked.count("/Band-song-0-lyrics") == 1
    with pytest.raises(UserError, match="listed no pop songs"):
        fetch(client, Genre.POP, 3, tmp_path)


def test_a_token_is_asked_for():
    with pytest.raises(UserError, match="GENIUS_ACCESS_TOKEN"):
        connect()


def test_cleaning_removes_what_the_report_removed():
    page = (
        "12 ContributorsTranslationsEspañolKettle Lyrics[Intro]\nOne\nTwo\n\n\n\n"
        "See Band LiveGet tickets as low as $35You might also like[Chorus]\nThree [x2]\nFour27Embed"
    )
    assert clean(page) == "One\nTwo\n\nThree\nFour"
