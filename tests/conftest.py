"""Keeps tests away from the developer's data, settings and network."""

import os
from contextlib import suppress

import pytest

from jamline.models.errors import UserError
from jamline.models.hub import base_model
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.pipeline.workers.warming import download_models
from tests.databases import database_url, postgres, postgres_url, sqlite_url, store  # noqa: F401
from tests.guard import guard

_KEPT = {"JAMLINE_MODELS_DIR"}  # lets the tests run offline


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - _KEPT:
            if name.startswith(("JAMLINE_", "DISCORD_", "GENIUS_")):
                patch.delenv(name)
        patch.chdir(tmp_path_factory.mktemp("cwd"))  # away from any .env file
        patch.setenv("JAMLINE_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        patch.setenv("JAMLINE_LOW_PRIORITY", "false")  # or a busy machine starves the worker
        with suppress(UserError):  # the tests that need a model will say that it is missing
            download_models(ModelOptions())
        with guard.set(closed=True):
            yield


@pytest.fixture(autouse=True)
def _isolated_test(_isolated_session, monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("JAMLINE_DATA_DIR", str(folder / "data"))


@pytest.fixture(scope="session")
def shelf(_isolated_session):
    """The real models, each loaded once for the whole run."""
    return Shelf(ModelOptions())


@pytest.fixture(scope="session")
def download_model(_isolated_session):
    """Fetches a base model that the default engine does not use, and returns its folder."""

    def download(name):
        with guard.set(closed=False):
            return base_model(name, ModelOptions().models_dir)

    return download
