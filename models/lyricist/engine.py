"""The default engine, and the light one: the same network, giving up on more lines sooner."""

from collections.abc import Mapping, Sequence
from itertools import islice
from math import ceil

from jamline.models.device import choose_device
from jamline.models.engines import Brief, Draft
from jamline.models.hub import CRITIC_BASE, LYRICIST_BASE, WEIGHTS, base_model
from jamline.models.lyricist.critic import Critic
from jamline.models.lyricist.network import Network
from jamline.models.lyricist.prompts import Hints, heading
from jamline.models.lyricist.sampling import Sampler, Sampling
from jamline.models.shelf import Shelf

ADAPTER = WEIGHTS / "lyricist.safetensors"
CRITIC_ADAPTER = WEIGHTS / "critic.safetensors"

_LONGEST_STRICT = 20  # tokens
_CRITICS_SAY = 0.6  # against the judge's
_UNREVIEWED = 0.25  # a poor line's quality, by the critic


def _search(width: float, longest: int, first: int) -> Sampling:
    """From the `first` token on, that share of the lines go on, each in two ways."""
    survivors = {length: width if length < 9 else width / 2.5 for length in range(first, longest)}
    return Sampling(temperature=0.7, longest=longest, survivors=survivors, offshoots=2)


def _patient_search(width: float) -> Sampling:
    """For a set length or rhyme, which the judge knows nothing of and would lead lines off."""
    survivors = dict.fromkeys(range(4, _LONGEST_STRICT, 2), width)
    return Sampling(temperature=0.75, longest=_LONGEST_STRICT, survivors=survivors, offshoots=2)


def _load_sampler(shelf: Shelf) -> Sampler:
    base = base_model(LYRICIST_BASE, shelf.options.models_dir)
    return Sampler(Network(base, ADAPTER, choose_device(shelf.options)))


def _load_critic(shelf: Shelf) -> Critic:
    base = base_model(CRITIC_BASE, shelf.options.models_dir)
    return Critic(base, CRITIC_ADAPTER, choose_device(shelf.options))


class DefaultLyricist:
    sampling, strict_sampling = _search(0.24, 12, first=2), _patient_search(0.52)
    reviewed = 0.15  # the share of the lines started that the critic may read

    def __init__(self, shelf: Shelf) -> None:
        self._sampler = shelf.get(_load_sampler)
        self._critic = shelf.get(_load_critic)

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
        samples.sort(key=lambda sample: -sample.quality)
        return self._review({each.text: each.quality for each in samples[: brief.count]}, brief)

    def judge(self, texts: Sequence[str], brief: Brief) -> list[Draft]:
        """Lines that another engine wrote, with their quality."""
        order = brief.orders[0]
        qualities = self._sampler.judge(heading(order.mood, order.genre) + str(Hints()), texts)
        return self._review(dict(zip(texts, qualities, strict=True)), brief)

    def _review(self, judged: Mapping[str, float], brief: Brief) -> list[Draft]:
        """Adds the critic's opinion of the judge's favourites among the lines that fit."""
        favourites = sorted(judged, key=lambda text: brief.flaw(text) - judged[text])
        shortlist = list(islice(filter(brief.fits, favourites), ceil(self.reviewed * brief.count)))
        reviews = dict(zip(shortlist, self._critic.qualities(shortlist), strict=True))
        return [
            Draft(text, own + _CRITICS_SAY * (reviews.get(text, _UNREVIEWED) - own))
            for text, own in judged.items()
        ]


class LightLyricist(DefaultLyricist):
    sampling, strict_sampling = _search(0.11, 10, first=1), _patient_search(0.25)
    reviewed = 0.04
