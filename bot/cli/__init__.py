"""The `jamline` command. Each module here adds its commands to the groups."""

import importlib
import pkgutil
import sys

from jamline.bot.cli.groups import app
from jamline.models.errors import UserError


def main() -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    try:
        app()
    except UserError as error:
        sys.exit(str(error))
