"""Candidates from an OpenAI-compatible server. It is told the mood and the steering, no more."""

import logging
import re
import time
from collections.abc import Iterator

import httpx

from jamline.models.engines import Brief, Draft
from jamline.models.errors import UserError
from jamline.models.lyricist.engine import DefaultLyricist
from jamline.models.shelf import Shelf
from jamline.models.values import Value
from jamline.models.writing.wishes import tidy

log = logging.getLogger(__name__)

_MOST_LINES = 24  # as many as a chat model writes in a few seconds
_LONGEST_REPLY = 20_000
_ENOUGH = 3
_LIST_MARK = re.compile(r"^\W*(?:\d+[.):]\s+\W*)?|[*_`]+")


class _Delta(Value):
    content: str | None = None


class _Choice(Value):
    delta: _Delta = _Delta()
    finish_reason: str | None = None


class _Chunk(Value):
    choices: list[_Choice] = []  # noqa: RUF012


class ChatLyricist:
    def __init__(self, shelf: Shelf) -> None:
        self._options = options = shelf.options
        if options.chat_url is None:
            raise UserError(
                "The chat engine needs a server: the host sets JAMLINE_CHAT_URL to one, such as"
                " http://localhost:11434/v1."
            )
        self._url = options.chat_url.rstrip("/").removesuffix("/chat/completions")
        key = options.chat_key
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else {},
            timeout=options.chat_seconds,
        )
        self._local = shelf.get(DefaultLyricist)

    def write(self, brief: Brief) -> list[Draft]:
        reply = ""
        try:
            for piece in self._stream(brief):
                reply += piece
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            # Only its kind: the text of an error can hold the address or the key.
            log.warning("The chat server failed (%s)", type(error).__name__)
        whole = reply.rpartition("</think>")[2].partition("<think>")[0].split("\n")[:-1]
        listed = (_LIST_MARK.sub("", row) for row in whole if not row.rstrip(" *").endswith(":"))
        lines = list(filter(None, map(tidy, listed)))
        if len(lines) < _ENOUGH:
            log.warning("Too few lines came from the chat server in time: writing them here")
            return self._local.write(brief)
        return [Draft(line) for line in lines[: brief.count]]

    def _stream(self, brief: Brief) -> Iterator[str]:
        """The reply as it comes. Its last line gets an end only if the server finished it."""
        deadline = time.monotonic() + self._options.chat_seconds
        request = {
            "model": self._options.chat_model,
            "messages": [{"role": "user", "content": _request(brief)}],
            "temperature": 1.0,
            "max_tokens": 20 * min(brief.count, _MOST_LINES),
            "seed": brief.seed % 2**31,
            "stream": True,
        }
        size = 0
        with self._client.stream("POST", f"{self._url}/chat/completions", json=request) as response:
            for event in response.raise_for_status().iter_lines():
                if time.monotonic() > deadline or size > _LONGEST_REPLY:
                    return
                if event.startswith("data:") and (data := event[5:].strip()) != "[DONE]":
                    for choice in _Chunk.model_validate_json(data).choices:
                        size += len(choice.delta.content or "")
                        yield choice.delta.content or ""
                        if choice.finish_reason == "length":
                            return
        yield "\n"


def _request(brief: Brief) -> str:
    steering = brief.steering
    genres = " or ".join(dict.fromkeys(order.genre.label for order in brief.orders))
    syllables = len(steering.stress) or steering.syllables
    wishes = [
        f"Write {min(brief.count, _MOST_LINES)} separate lines of {genres} lyrics.",
        f"Each feels {brief.orders[0].mood} without saying so, stands alone, and has one concrete"
        " image or turn of thought in plain words.",
        f"Each has exactly {syllables} syllables." if syllables else "Each has 4 to 9 words.",
        steering.stress and f"Its stress is {steering.stress}, where 1 is strong and 0 weak.",
        steering.theme and f"The theme is: {steering.theme}.",
        steering.rhyme and f'Each ends on a rhyme for "{steering.rhyme}".',
        steering.avoid and f"Never use: {', '.join(steering.avoid)}.",
        "Answer with the lines alone, one to a row.",
    ]
    return " ".join(wish for wish in wishes if isinstance(wish, str) and wish)
