"""Counts a study's picks, and asks whether chance could explain them."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import chisquare

from jamline.models.errors import UserError
from jamline.training.study.study import Study

_SHUFFLES = 9999


def chance_by_round(counts: NDArray[np.int_]) -> float:
    """The p-value for counts of rounds by engines, from shuffling the engines within each round.

    All listeners see the same lines, so their picks in one round are not independent.
    """
    rng = np.random.default_rng(0)
    spread = np.square(counts.sum(0)).sum()
    as_uneven = sum(
        np.square(rng.permuted(counts, axis=1).sum(0)).sum() >= spread for _ in range(_SHUFFLES)
    )
    return float((as_uneven + 1) / (_SHUFFLES + 1))


def report(study: Study) -> str:
    picks, engines = study.picks(), study.plan.engines
    if not picks:
        raise UserError("Nobody has picked a line yet: run `jamline study serve` and listen.")
    counts = np.zeros((len(study.plan.rounds), len(engines)), int)
    for (_, number), engine in picks.items():
        counts[number, engines.index(engine)] += 1
    totals = counts.sum(0)
    plain = chisquare(totals)
    return "\n".join(
        [
            f"Picks: {len(picks)}. Listeners: {len({listener for listener, _ in picks})}."
            f" Rounds: {np.count_nonzero(counts.sum(1))}.",
            *(
                f"{engine:<10} {total:>5} {total / len(picks):>7.1%}"
                for total, engine in sorted(zip(totals, engines, strict=True), reverse=True)
            ),
            f"Chi-square against equal shares: {plain.statistic:.2f}, p = {plain.pvalue:.2g}",
            f"Permutation test, with a round as the unit: p = {chance_by_round(counts):.2g}",
        ]
    )
