"""Downloads, loads and exercises the models, so that a band's first clip is as quick as any."""

import numpy as np

from jamline.models import hub
from jamline.models.hearing import EAR_RATE, EarMemory, Heard, Sound
from jamline.models.lines import LineMemory
from jamline.models.moods import Mood
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.steering import Engine, Steering
from jamline.models.values import Value
from jamline.pipeline.audio import CLIP_SECONDS
from jamline.pipeline.tasks import Task

BASE_MODELS = (hub.EAR_BASE, hub.EMBEDDER_BASE, hub.LYRICIST_BASE, hub.CRITIC_BASE)


def download_models(options: ModelOptions, names: tuple[str, ...] = BASE_MODELS) -> None:
    """The hub's client shows its progress on standard error."""
    for name in names:
        hub.base_model(name, options.models_dir)


class Ready(Value):
    pass


class WarmUp(Task[Ready]):
    engine: Engine | None = Engine.DEFAULT  # None: only the ear

    def perform(self, shelf: Shelf) -> Ready:
        download_models(shelf.options, BASE_MODELS if self.engine else (hub.EAR_BASE,))

        from jamline.models.ear import Ear

        time = np.arange(CLIP_SECONDS * EAR_RATE, dtype=np.float32) / EAR_RATE
        plucks = sum(np.sin(2 * np.pi * pitch * time) for pitch in (220, 262, 330))
        samples = (0.1 * plucks * np.exp(-6 * (time % 0.5))).astype(np.float32)
        shelf.get(Ear).hear(samples, EarMemory())
        if self.engine:
            from jamline.models.writing.writer import Writer

            heard = Heard(sound=Sound.MUSIC, valence=0, arousal=0, mood=Mood.WISTFUL, bpm=120)
            # A chat server hears nothing of ours until a band asks for it.
            engine = Engine.DEFAULT if self.engine is Engine.CHAT else self.engine
            shelf.get(Writer).for_clip(
                heard, samples, Steering(engine=engine), LineMemory(), show=1, candidates=4, seed=0
            )
        return Ready()
