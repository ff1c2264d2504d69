"""ArtIstic GENREator's writer: GPT-2 writes a whole song from a genre and opening words."""

from collections.abc import Sequence
from pathlib import Path

import torch

from jamline.models import prosody
from jamline.models.content import is_allowed
from jamline.models.device import choose_device
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.moods import Mood
from jamline.models.options import ModelOptions
from jamline.models.songs.song import MOST_LINES, Song, SongOrder
from jamline.models.songs.text import read_lyrics, sum_up
from jamline.models.songs.titles import title_from

BASE = "openai-community/gpt2"
BEGIN, END = "<|begin|>", "<|end|>"
GENRE_TOKENS = {genre: f"<|{genre}|>" for genre in Genre}

_LONGEST = 320  # tokens
_LONGEST_LINE = 200  # characters


def opening(genres: Sequence[Genre]) -> str:
    return BEGIN + "".join(GENRE_TOKENS[genre] for genre in genres)


class Genreator:
    def __init__(self, folder: Path, options: ModelOptions) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        try:
            self._tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="left")
            self._model = AutoModelForCausalLM.from_pretrained(folder, use_safetensors=True)
        except (OSError, ValueError) as error:
            raise UserError(f"{folder} is not the result of `jamline train songs`.") from error
        self._tokenizer.pad_token = END
        self._model.to(choose_device(options))

    def write(self, orders: Sequence[SongOrder], seed: int, *, swearing: bool) -> list[Song]:
        torch.manual_seed(seed)
        prompts = [opening(order.genres) + order.start for order in orders]
        inputs = self._tokenizer(prompts, padding=True, return_tensors="pt").to(self._model.device)
        written = self._model.generate(
            **inputs,
            do_sample=True,
            top_k=50,
            top_p=0.95,
            min_new_tokens=40,
            max_new_tokens=_LONGEST,
        )
        texts = self._tokenizer.batch_decode(written, skip_special_tokens=True)
        return [_as_song(*pair, swearing) for pair in zip(texts, orders, strict=True)]


def _as_song(text: str, order: SongOrder, swearing: bool) -> Song:
    avoided = set(map(prosody.stem, order.avoid))
    rows = [
        row
        for row in (" ".join(row.split())[:_LONGEST_LINE] for row in text.splitlines()[:MOST_LINES])
        if row.isprintable() and is_allowed(row, swearing=swearing)
        if avoided.isdisjoint(map(prosody.stem, prosody.words(row)))
    ]
    lyrics = read_lyrics("\n".join(["Title: none", "", *rows]))  # so no line is taken for one
    texts = [each for index in lyrics.order for each in lyrics.sections[index].texts]
    if not texts:
        raise UserError("GPT-2 wrote nothing that can be shown: try again.")
    return Song(
        title=title_from(sum_up(texts)),
        sections=lyrics.sections,
        order=lyrics.order,
        genres=order.genres,
        mood=order.mood or Mood.WISTFUL,
        avoid=order.avoid,
    )
