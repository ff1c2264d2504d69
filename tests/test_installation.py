"""The product as it is installed, and what keeps the tests themselves safe."""

import importlib
import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from jamline.models.options import EnvSettings
from tests.guard import LeftLoopback

ROOT = Path(__file__).parents[1]


def test_the_wheel_built_from_the_sdist_writes_lines_for_the_demo(tmp_path):
    [sdist] = SdistBuilder(str(ROOT)).build(directory=str(tmp_path))
    with tarfile.open(sdist) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    [source] = (tmp_path / "source").iterdir()
    [wheel] = WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    folders = {path.name for path in (site / "jamline").iterdir()}
    assert folders == {"bot", "migrations", "models", "pipeline", "training"}  # none from here

    Path("numpy.py").write_text("raise SystemExit('the working folder was imported')")
    main = ["-P", "-c", "from jamline.bot.cli import main; main()"]
    run = subprocess.run(
        [sys.executable, *main, "listen", "--json", "--seed", "1", "--candidates", "30"],
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stderr) == (0, "")
    clips = [json.loads(row) for row in run.stdout.splitlines()]
    assert [(clip["start"], clip["heard"]) for clip in clips] == [
        (start, "music") for start in range(0, 50, 10)
    ]
    assert len({line for clip in clips for line in clip["lines"]}) == 5
    lament, rock = clips[1], clips[4]
    assert rock["arousal"] > lament["arousal"] + 0.3
    assert rock["mood"] != lament["mood"]


def test_the_bots_process_does_not_import_torch():
    program = """
import importlib, pkgutil, sys
for package in map(importlib.import_module, ("jamline.bot", "jamline.pipeline")):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
print(*sys.modules)
"""
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert {"discord", "jamline.pipeline.jams"} <= modules
    assert not modules & {"torch", "transformers", "librosa"}


def test_tests_can_reach_only_this_machine():
    """The events that sockets raise are played here, so no socket is opened."""
    sys.audit("socket.connect", None, ("127.0.0.1", 80))
    with pytest.raises(LeftLoopback):
        sys.audit("socket.connect", None, ("192.0.2.1", 80))
    with pytest.raises(LeftLoopback):
        sys.audit("socket.getaddrinfo", "example.invalid", 443, 0, 0, 0)


def test_the_manual_lists_every_setting_and_no_other():
    found = set()
    for file in ROOT.glob("[bmpt]*/**/*.py"):
        if file.is_relative_to(ROOT / "tests") or "(EnvSettings)" not in file.read_text("utf-8"):
            continue
        importlib.import_module(
            ".".join(("jamline", *file.relative_to(ROOT).with_suffix("").parts)).removesuffix(
                ".__init__"
            )
        )
    for kind in EnvSettings.__subclasses__():
        for name, field in kind.model_fields.items():
            found.add(field.validation_alias or f"JAMLINE_{name.upper()}")
    manual = (ROOT / "docs/hosting.md").read_text("utf-8")
    assert set(re.findall(r"\b(?:JAMLINE|DISCORD|GENIUS)_[A-Z_]+", manual)) == found
