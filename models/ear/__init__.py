"""The ear: whether a clip is music, and its mood, tempo and key."""

from pathlib import Path

from jamline.models.ear.encoder import Encoder
from jamline.models.ear.following import Evidence, follow, weigh
from jamline.models.ear.heads import Heads
from jamline.models.ear.spectra import Floats
from jamline.models.ear.traits import Traits, measure
from jamline.models.errors import UserError
from jamline.models.hearing import EarMemory, Heard, Sound
from jamline.models.hub import EAR_BASE, WEIGHTS, base_model
from jamline.models.options import EnvSettings
from jamline.models.shelf import Shelf

_FAINTEST = 1 / 32768  # one step of 16-bit audio


class EarOptions(EnvSettings):
    ear_weights: Path = WEIGHTS / "ear.safetensors"  # or the result of `jamline train ear`


class Ear:
    def __init__(self, shelf: Shelf) -> None:
        weights = EarOptions().ear_weights
        if not weights.is_file():
            raise UserError(f"{weights} is missing: correct or unset JAMLINE_EAR_WEIGHTS.")
        self._heads = Heads.load(weights)
        self._encoder = Encoder(base_model(EAR_BASE, shelf.options.models_dir))

    def hear(self, samples: Floats, memory: EarMemory) -> tuple[Heard, EarMemory]:
        """Hears 4 to 10 s of mono at EAR_RATE, as the next clip of the jam that `memory` is of."""
        if samples.std() < _FAINTEST:
            return Heard(sound=Sound.SILENCE), EarMemory()
        return follow(self.weigh(samples), memory)

    def weigh(self, samples: Floats) -> Evidence:
        batch = Traits(*(trait[None] for trait in measure(samples, self._encoder)))
        return weigh(self._heads, batch)[0]
