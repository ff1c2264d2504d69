"""The `jamline` command. Each module here adds its commands to the groups."""

import importlib
import io
import pkgutil
import sys
from typing import TYPE_CHECKING

from jamline.bot.cli.groups import app
from jamline.models.errors import UserError

if TYPE_CHECKING:
    from pydantic import ValidationError

_FIRST = ("listen", "run", "web")  # help lists commands in the order of their modules


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot take every character
            stream.reconfigure(errors="replace")
    try:
        names = [module.name for module in pkgutil.iter_modules(__path__)]
        for name in sorted(names, key=lambda name: name not in _FIRST):
            importlib.import_module(f"{__name__}.{name}")
        app()
    except KeyboardInterrupt:
        sys.exit(130)
    except UserError as error:
        sys.exit(str(error))
    except (ValueError, OSError) as error:
        if (sentence := _wrong_setting(error)) is None:
            raise
        sys.exit(sentence)


def _wrong_setting(error: Exception) -> str | None:
    """Settings are read wherever they are needed, so any command may meet a wrong one."""
    from traceback import walk_tb

    from pydantic import ValidationError

    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    if not any(module.startswith("pydantic_settings") for module in modules):
        return None
    if isinstance(error, OSError):
        return f"Cannot read .env ({error.strerror}): run jamline as its owner, or elsewhere."
    if isinstance(error, UnicodeError):
        return "The .env file is not UTF-8 text: save it again with that encoding."
    return _describe(error) if isinstance(error, ValidationError) else None


def _describe(error: "ValidationError") -> str:
    fault = error.errors()[0]
    name = f"JAMLINE_{fault['loc'][0]}".upper() if fault["loc"] else "A JAMLINE_ setting"
    reason = fault["msg"].replace("Input", "it", 1).replace("Value error, ", "")
    return f"{name} is wrong ({reason}): correct it in the environment or in .env."
