"""The set-up script, with pip left out."""

import os
import shutil
from importlib.machinery import SourceFileLoader
from pathlib import Path
from subprocess import CompletedProcess
from types import ModuleType

ROOT = Path(__file__).parents[1]


def test_a_checkout_without_links_is_installed_again_only_when_it_changes(tmp_path):
    start = ModuleType("start")
    start.__file__ = str(tmp_path / "start.py")
    SourceFileLoader("start", str(ROOT / "start.py")).exec_module(start)
    installs = []
    start.pip_install = lambda *targets, **_: installs.append(targets) or CompletedProcess([], 0)
    start.create_venv = lambda: start.VENV.mkdir(exist_ok=True)
    start.install_cpu_torch = lambda: None
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "bot").mkdir()
    (source := tmp_path / "bot/new.py").touch()

    start.install(for_tests=False)
    start.install(for_tests=False)
    assert installs == [(".",)]
    os.utime(source, (10**9, 10**9))
    start.install(for_tests=False)
    assert len(installs) == 2
