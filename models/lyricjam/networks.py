"""All the trained parts of the paper's three engines, in one file of weights."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from jamline.models.errors import UserError
from jamline.models.lyricjam.gaussian import Gaussian
from jamline.models.lyricjam.spectrogram import SpectrogramVae
from jamline.models.lyricjam.text import TextCvae
from jamline.models.lyricjam.vocabulary import Vocabulary
from jamline.models.steering import Engine

FILE = "lyricjam.safetensors"
ENGINES = (Engine.CVAE, Engine.CVAE_SPEC, Engine.GAN_CVAE)
WORD_TEMPERATURE = 0.6


@dataclass(frozen=True, slots=True)
class Sizes:
    latent: int = 128
    hidden: int = 300
    embedding: int = 128


def feed_forward(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(),
        nn.Linear(hidden, hidden), nn.ReLU(),
        nn.Linear(hidden, outputs),
    )  # fmt: skip


class Networks(nn.Module):
    def __init__(self, vocabulary: Vocabulary, sizes: Sizes) -> None:
        super().__init__()
        self.vocabulary, self.sizes = vocabulary, sizes
        shape = len(vocabulary), sizes.embedding, sizes.hidden, sizes.latent
        self.sound = SpectrogramVae(sizes.latent)
        self.text = TextCvae(*shape)  # with the prior N(0, 1): `cvae` and `gan-cvae`
        self.text_spec = TextCvae(*shape)  # with the clip's posterior as its prior: `cvae-spec`
        self.generator = feed_forward(sizes.latent, 2 * sizes.latent, sizes.latent)
        self.discriminator = feed_forward(2 * sizes.latent, 2 * sizes.latent, 1)

    def text_model(self, engine: Engine) -> TextCvae:
        return self.text_spec if engine is Engine.CVAE_SPEC else self.text

    @staticmethod
    def prior(engine: Engine, clips: Gaussian) -> Gaussian:
        return clips if engine is Engine.CVAE_SPEC else clips.standard()

    @torch.inference_mode()
    def write(self, engine: Engine, spectrogram: Tensor, count: int, seed: int) -> list[str]:
        device = self.text.word_bias.device
        chance = torch.Generator(device).manual_seed(seed)
        clip = self.sound.encode(spectrogram[None].to(device))
        clips = clip.rows(torch.zeros(count, dtype=torch.long, device=device))
        sounds = clips.sample(chance)
        if engine is Engine.GAN_CVAE:
            texts = self.generator(sounds)
        else:
            texts = self.prior(engine, clips).sample(chance)
        lines = self.text_model(engine).write(texts, sounds, WORD_TEMPERATURE, chance)
        return [self.vocabulary.decode(line) for line in lines]

    def save(self, folder: Path) -> None:
        tensors = {
            name: value.cpu().half().contiguous() for name, value in self.state_dict().items()
        }
        facts = {"words": self.vocabulary.spellings, "sizes": asdict(self.sizes)}
        unfinished = folder / f"{FILE}.part"
        save_file(tensors, unfinished, {"lyricjam": json.dumps(facts)})
        unfinished.replace(folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            with safe_open(folder / FILE, "pt") as file:
                facts = json.loads(file.metadata()["lyricjam"])
        except (OSError, SafetensorError):
            raise UserError(
                f"{folder} holds no readable {FILE}: set JAMLINE_LYRICJAM_DIR to the folder of a"
                " finished `jamline train lyricjam`."
            ) from None
        networks = cls(Vocabulary(facts["words"]), Sizes(**facts["sizes"]))
        networks.load_state_dict(load_file(folder / FILE))
        return networks.eval()
