"""A listening study's folder: its recordings, the lines on offer, and the listeners' picks."""

import random
from pathlib import Path

from pydantic import Field, ValidationError

from jamline.models.errors import UserError
from jamline.models.steering import Engine
from jamline.models.values import Value

PLAN, _PICKS = "study.json", "picks.jsonl"


class Round(Value):
    recording: int
    start: float
    end: float
    lines: dict[Engine, str]


class Plan(Value):
    engines: tuple[Engine, ...]
    recordings: int
    rounds: tuple[Round, ...]
    secret: str  # keeps the order of the lines from being worked out


class Choice(Value):
    """A pick as the page sends it: a place in the listener's own order."""

    listener: str = Field(pattern=r"^[\w-]{1,64}$")
    round: int = Field(ge=0)
    place: int = Field(ge=0)


class _Pick(Value):
    listener: str
    round: int
    engine: Engine


def audio_path(folder: Path, recording: int) -> Path:
    return folder / f"{recording}.wav"


class Study:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.plan = Plan.model_validate_json((folder / PLAN).read_bytes())
        except (OSError, ValidationError):
            raise UserError(
                f"{folder} holds no study: run `jamline study prepare` first."
            ) from None

    def order(self, listener: str, number: int) -> list[Engine]:
        engines = self.plan.engines
        return random.Random(f"{self.plan.secret} {listener} {number}").sample(
            engines, len(engines)
        )

    def record(self, choice: Choice) -> None:
        if choice.round >= len(self.plan.rounds) or choice.place >= len(self.plan.engines):
            raise UserError("That line is not in this study: reload the page.")
        engine = self.order(choice.listener, choice.round)[choice.place]
        pick = _Pick(listener=choice.listener, round=choice.round, engine=engine)
        with (self.folder / _PICKS).open("a", encoding="utf-8") as file:
            file.write(pick.model_dump_json() + "\n")

    def picks(self) -> dict[tuple[str, int], Engine]:
        """By listener and round. A listener who changed their mind counts once."""
        path = self.folder / _PICKS
        rows = path.read_text("utf-8").splitlines() if path.exists() else []
        picks = map(_Pick.model_validate_json, rows)
        return {(pick.listener, pick.round): pick.engine for pick in picks}
