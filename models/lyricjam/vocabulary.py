"""Whole words, as the paper's LSTM reads and writes them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Self

UNKNOWN, EDGE = 0, 1  # EDGE begins and ends a line
_TOKEN = re.compile(r"'?[^\W_]+(?:['-][^\W_]+)*(?:(?<=in)')?|,")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFC", text).replace("’", "'"))


class Vocabulary:
    def __init__(self, spellings: Sequence[str]) -> None:
        self.spellings = list(spellings)
        self._numbers = {word.lower(): number for number, word in enumerate(spellings)}

    @classmethod
    def of(cls, lines: Iterable[str], most: int) -> Self:
        """The commonest words, each spelt as it usually is inside a line: "I", "Monday"."""
        counts: Counter[str] = Counter()
        inside: dict[str, Counter[str]] = defaultdict(Counter)
        for words in map(tokens, lines):
            counts.update(word.lower() for word in words)
            for word in words[1:]:
                inside[word.lower()][word] += 1
        spellings = [
            inside[word].most_common(1)[0][0] if word in inside else word
            for word, _ in counts.most_common(most)
        ]
        return cls(["<unknown>", "<edge>", *spellings])

    def __len__(self) -> int:
        return len(self.spellings)

    def encode(self, text: str) -> list[int]:
        return [self._numbers.get(word.lower(), UNKNOWN) for word in tokens(text)]

    def decode(self, numbers: Iterable[int]) -> str:
        text = " ".join(self.spellings[number] for number in numbers).replace(" ,", ",")
        return text[:1].upper() + text[1:]
