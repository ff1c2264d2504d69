import json
import logging
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import numpy as np
import pytest
from huggingface_hub import snapshot_download

from jamline.models.engines import Brief, Draft, Order
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.lyricist.engine import DefaultLyricist
from jamline.models.lyricist.prompts import Hints
from jamline.models.moods import Mood
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.steering import Steering
from jamline.models.writing.chat import ChatLyricist
from tests.guard import guard

LOCAL = [Draft("Written here", 0.5)]
BRIEF = Brief(
    (Order(Mood.LONELY, Genre.FOLK, Hints(word="privately"), 10),),
    Steering(theme="harbours"),
    seed=1,
    samples=np.ones(10, np.float32),
)


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setattr(DefaultLyricist, "__init__", lambda self, shelf: None)
    monkeypatch.setattr(DefaultLyricist, "write", lambda self, brief: LOCAL)
    return lambda **options: ChatLyricist(Shelf(ModelOptions(**options)))


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.request = self.rfile.read(int(self.headers["Content-Length"])).decode()
            server.authorization = self.headers["Authorization"]
            self.send_response(server.status)
            self.end_headers()
            for piece in server.pieces:
                if piece is None:
                    server.released.wait(10)
                    return
                chunk = json.dumps({"choices": [{"delta": {"content": piece}}]})
                self.wfile.write(f"data: {chunk}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.pieces, server.released = 200, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.released.set()
        server.shutdown()


def test_reads_a_chatty_list_and_sends_only_mood_and_steering(chat, server):
    server.pieces = [
        "<think>\nhm\n</think>Here you go:\n1. One g",
        "ull\n- **Two ropes**\n\n3) Tar",
    ]
    drafts = chat(chat_url=server.url, chat_key="sesame").write(BRIEF)
    assert drafts == [Draft("One gull"), Draft("Two ropes"), Draft("Tar")]
    assert all(word in server.request for word in ("lonely", "folk", "harbours"))
    assert "privately" not in server.request and len(server.request) < 1000
    assert server.authorization == "Bearer sesame"


def test_a_late_server_gives_its_whole_lines_or_is_replaced(chat, server):
    lyricist = chat(chat_url=server.url, chat_seconds=1)
    server.pieces = ["One gull\nTwo ropes\nTar\nCut o", None]
    assert [draft.text for draft in lyricist.write(BRIEF)] == ["One gull", "Two ropes", "Tar"]
    server.pieces = [None]
    assert lyricist.write(BRIEF) == LOCAL


def test_a_refusal_falls_back_and_logs_no_key(chat, server, caplog):
    server.status = 401
    with caplog.at_level(logging.INFO):
        assert chat(chat_url=server.url, chat_key="sesame").write(BRIEF) == LOCAL
    assert "chat server" in caplog.text and "sesame" not in caplog.text


def test_says_what_to_set(chat):
    with pytest.raises(UserError, match="JAMLINE_CHAT_URL"):
        chat()


@pytest.fixture
def real_server():
    with guard.set(closed=False):
        files = ["*.json", "model.safetensors"]
        model = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=files)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--dtype", "float32"]
    with subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)]) as process:
        try:
            for _ in range(600):
                assert process.poll() is None
                try:
                    httpx.get(f"http://127.0.0.1:{port}/health")
                    break
                except httpx.ConnectError:
                    time.sleep(0.25)
            yield f"http://127.0.0.1:{port}/v1", model
        finally:
            process.kill()


def test_against_a_real_server(chat, real_server):
    url, model = real_server
    drafts = chat(chat_url=url, chat_model=model, chat_seconds=180).write(BRIEF)
    assert len(drafts) >= 3 and all(draft.quality is None for draft in drafts)
