"""The time for a clip: our engines beside the paper's pipeline, on the same clips, in turn."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from jamline.models.errors import UserError
from jamline.models.hearing import EarMemory
from jamline.models.lines import LineMemory
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.steering import Engine, Steering
from jamline.pipeline.audio import to_floats
from jamline.pipeline.settings import Settings
from jamline.pipeline.tasks import CANDIDATES, ClipTask
from jamline.pipeline.workers.local import worker_environment
from jamline.training.benchmarks.music import whole_clips

# Takes a clip at EAR_RATE and a seed, and returns how many candidates it finished.
Contender = Callable[[bytes, int], int]

AVX2_ONLY = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
PAPER = "paper"
_STEERED = Steering().changed(genre="folk", theme="leaving home", syllables=8, rhyme="door")


def measure_clips(count: int, audio: Path | None, *, avx2: bool = False) -> dict[str, float]:
    """In a process of its own, set up as a worker's is: torch reads its limits when it loads."""
    environment = worker_environment(Settings())
    run = subprocess.run(
        [sys.executable, "-P", "-m", __name__, str(count), *([str(audio)] if audio else [])],
        env=environment | AVX2_ONLY if avx2 else environment,
        stdout=subprocess.PIPE,
    )
    if run.returncode:
        raise UserError("The benchmark stopped, for the reason above.")
    figures: dict[str, float] = json.loads(run.stdout.splitlines()[-1])
    return figures


def _ours(shelf: Shelf, steering: Steering) -> Contender:
    """All that a worker does: the ear, the lyricist and the ranker, with a jam's memory."""
    memory: dict[str, Any] = {"ear_memory": EarMemory(), "line_memory": LineMemory()}

    def run(pcm: bytes, seed: int) -> int:
        result = ClipTask(pcm=pcm, steering=steering, show=1, seed=seed, **memory).perform(shelf)
        memory.update(ear_memory=result.ear_memory, line_memory=result.written.memory)
        return len(result.written.candidates)

    return run


def _paper(shelf: Shelf) -> Contender:
    from jamline.training.lyricjam.published import Published

    published = Published(shelf)

    def run(pcm: bytes, seed: int) -> int:
        return len(published(to_floats(pcm), candidates=CANDIDATES, seed=seed))

    return run


def _race(count: int, audio: Path | None) -> dict[str, float]:
    import torch
    from transformers.utils import logging

    logging.disable_progress_bar()
    shelf = Shelf(ModelOptions())
    contenders = {
        "default": _ours(shelf, Steering()),
        "default, steered": _ours(shelf, _STEERED),
        "light": _ours(shelf, Steering(engine=Engine.LIGHT)),
        PAPER: _paper(shelf),
    }
    clips = [clip.for_ear() for clip in whole_clips(audio)]
    rounds: dict[str, list[tuple[float, int]]] = {name: [] for name in contenders}
    for seed in range(count + 1):
        results = {}
        for name, run in contenders.items():
            began = time.perf_counter()
            finished = run(clips[seed % len(clips)], seed)
            results[name] = time.perf_counter() - began, finished
        # The first round loads the models, and a clip that is not music costs us next to nothing.
        if seed and results["default"][1]:
            for name, result in results.items():
                rounds[name].append(result)
    if not rounds[PAPER]:
        raise UserError("No clip was heard as music: name another recording.")
    figures = {"threads": float(torch.get_num_threads()), "clips": float(len(rounds[PAPER]))}
    paper_s = statistics.median(seconds for seconds, _ in rounds[PAPER])
    for name, timed in rounds.items():
        times, counts = np.array(timed).T
        figures |= {
            f"{name}: median s": float(np.median(times)),
            f"{name}: p95 s": float(np.percentile(times, 95)),
            f"{name}: against the paper": float(np.median(times) / paper_s),
            f"{name}: finished of {CANDIDATES}": float(counts.mean()),
        }
    return figures


if __name__ == "__main__":
    try:
        print(json.dumps(_race(int(sys.argv[1]), next(map(Path, sys.argv[2:]), None))))
    except UserError as error:
        sys.exit(str(error))
