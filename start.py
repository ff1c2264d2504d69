#!/usr/bin/env python3
"""Sets jamline up in .venv, then runs it. Needs only Python.

python3 start.py            lines for the demo piece
python3 start.py ARGS...    the same as .venv/bin/jamline ARGS...
python3 start.py test       the tests, the linters and the type checker
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

CPU_TORCH = "torch==2.13.0+cpu"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
DEBIAN_PACKAGES = [
    "chromium",
    "espeak-ng",
    "fluid-soundfont-gm",
    "fluidsynth",
    "fretsonfire-songs-muldjord",
    "fretsonfire-songs-sectoid",
    "nats-server",
    "postgresql",
]
CHECKS = [["pytest"], ["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]


def say(text):
    print(text, file=sys.stderr, flush=True)  # standard output is jamline's alone


def pip_install(*arguments, **options):
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    return subprocess.run([*command, *arguments], stdout=sys.stderr, text=True, **options)


def require(result, advice):
    if result.returncode:
        sys.exit(advice)


def create_venv():
    if PYTHON.exists() and shutil.which("pip", path=PROGRAMS):
        return
    require(
        subprocess.run([sys.executable, "-m", "venv", VENV], stdout=sys.stderr),
        "Could not create .venv: on Debian or Ubuntu, install python3-venv first.",
    )


def has_gpu():
    if not shutil.which("nvidia-smi"):
        return False
    return b"GPU" in subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout


def install_cpu_torch():
    """On Linux, plain torch brings gigabytes of CUDA with it."""
    result = pip_install(CPU_TORCH, stderr=subprocess.PIPE)
    if "No matching distribution found for torch" in result.stderr:
        result = pip_install(CPU_TORCH, "--no-deps", "--index-url", CPU_TORCH_INDEX)
    elif result.returncode:
        say(result.stderr)
    require(result, "Could not install PyTorch: check the connection and free disk space.")


def state_of(folders):
    """Changes whenever one of their files does."""
    files = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
    sources = (path for path in files if "__pycache__" not in path.parts)
    return sorted((str(path), path.stat().st_mtime_ns) for path in sources)


def install(for_tests):
    """Does nothing if .venv already holds what pyproject.toml asks for."""
    import tomllib

    text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    editable = (ROOT / ".dev/jamline/bot").is_dir()  # on Windows, git may not have made the links
    stamp = VENV / ("installed-for-tests" if for_tests else "installed")
    project = tomllib.loads(text)
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    copied = "" if editable else state_of(wheel["only-include"])
    wanted = hashlib.sha256(f"{ROOT}{text}{copied}".encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    say("Installing jamline into .venv; the first time takes a few minutes.")
    create_venv()
    if sys.platform == "linux" and not has_gpu():
        install_cpu_torch()
    extras = ",".join(project["project"]["optional-dependencies"])
    target = f".[{extras}]" if for_tests else "."
    tools = project["dependency-groups"]["dev"] if for_tests else []
    require(
        pip_install(*["--editable"] * editable, target, *tools, cwd=ROOT),
        "Could not install jamline: pip's message is above.",
    )
    stamp.write_text(wanted)


def install_debian_packages():
    if not shutil.which("apt-get"):
        say(f"Some tests need these, from your package manager: {', '.join(DEBIAN_PACKAGES)}.")
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}"]
    missing = [
        name
        for name in DEBIAN_PACKAGES
        if subprocess.run([*query, name], capture_output=True).stdout != b"installed"
    ]
    if not missing:
        return
    say(f"Installing what the tests need: {', '.join(missing)}.")
    sudo = ["sudo"] if os.geteuid() and shutil.which("sudo") else []
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], stdout=sys.stderr)
    require(
        subprocess.run([*apt, "install", "--no-install-recommends", *missing], stdout=sys.stderr),
        f"Could not install {', '.join(missing)}: install them as root, then try again.",
    )


def test(pytest_arguments):
    install_debian_packages()
    install(for_tests=True)
    failed = []
    for program, *arguments in CHECKS:
        name = " ".join([program, *arguments])
        say(f"\n== {name}")
        arguments += pytest_arguments if program == "pytest" else []
        if subprocess.run([PROGRAMS / program, *arguments], cwd=ROOT).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}." if failed else 0)


def run(arguments):
    install(for_tests=False)
    command = [str(PROGRAMS / "jamline"), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)  # so that signals reach jamline itself
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.run(command).returncode)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("jamline needs Python 3.11 or newer: get it from python.org.")
    if arguments[:1] == ["test"]:
        test(arguments[1:])
    else:
        run(arguments or ["listen"])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
