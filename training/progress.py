"""Progress bars, on standard error so that results can be piped."""

from collections.abc import Iterable
from typing import TypeVar

from rich import progress
from rich.console import Console

Step = TypeVar("Step")


def track(steps: Iterable[Step], title: str) -> Iterable[Step]:
    console = Console(stderr=True)
    return progress.track(
        steps, title, console=console, transient=True, disable=not console.is_terminal
    )
