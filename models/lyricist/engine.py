"""The default engine, and the light one: the same network, giving up on more lines sooner."""

from collections.abc import Sequence

from jamline.models.device import choose_device
from jamline.models.engines import Brief, Draft
from jamline.models.genres import Genre
from jamline.models.hub import LYRICIST_BASE, WEIGHTS, base_model
from jamline.models.lyricist.network import Network
from jamline.models.lyricist.prompts import Hints, heading
from jamline.models.lyricist.sampling import Sampler, Sampling
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf

ADAPTER = WEIGHTS / "lyricist.safetensors"

_LONGEST = 13


def _search(width: float, longest: int = _LONGEST) -> Sampling:
    """From the second token on, that share of the lines go on, each in three ways."""
    survivors = {length: width if length < 9 else width / 2.5 for length in range(2, longest)}
    return Sampling(temperature=0.85, longest=longest, survivors=survivors, offshoots=3)


def _patient_search(width: float) -> Sampling:
    """For a set length or rhyme, which the judge knows nothing of and would lead lines off."""
    survivors = dict.fromkeys(range(4, _LONGEST + 7, 2), width)
    return Sampling(temperature=0.75, longest=_LONGEST + 7, survivors=survivors, offshoots=2)


def _load_sampler(shelf: Shelf) -> Sampler:
    base = base_model(LYRICIST_BASE, shelf.options.models_dir)
    return Sampler(Network(base, ADAPTER, choose_device(shelf.options)))


class DefaultLyricist:
    sampling, strict_sampling = _search(0.24), _patient_search(0.52)

    def __init__(self, shelf: Shelf) -> None:
        self._sampler = shelf.get(_load_sampler)

    def write(self, brief: Brief) -> list[Draft]:
        prompts = {
            heading(order.mood, order.genre) + str(order.hints): order.count
            for order in brief.orders
        }
        hints = [order.hints for order in brief.orders]
        wanted = [word for hint in hints for word in (hint.word, hint.ending) if word]
        is_strict = any(hint.ending or hint.syllables for hint in hints)
        sampling = self.strict_sampling if is_strict else self.sampling
        samples = self._sampler.sample(prompts, sampling, brief.seed, wanted, brief.flaw)
        if is_strict:
            samples = [sample for sample in samples if brief.fits(sample.text)]
        samples = sorted(samples, key=lambda sample: -sample.quality)[: brief.count]
        return [Draft(sample.text, sample.quality) for sample in samples]

    def judge(self, texts: Sequence[str], mood: Mood, genre: Genre) -> list[float]:
        """The quality of lines that another engine wrote."""
        return self._sampler.judge(heading(mood, genre) + str(Hints()), texts)


class LightLyricist(DefaultLyricist):
    sampling, strict_sampling = _search(0.09, 10), _patient_search(0.25)
