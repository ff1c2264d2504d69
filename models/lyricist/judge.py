"""Grades a line from the lyricist's own states, so that judging costs no second model."""

import torch
from torch import Tensor, nn

# Lines are scored from 0 to 5. Halved and rounded down, that is the rubric's grade.
TOP_SCORE = 5
# The judge is asked whether a line reaches each score from 1 up, and whether it is a corpus line.
VERDICTS = TOP_SCORE + 1
_VERDICT_WEIGHTS = (0.12, 0.0, 0.26, 0.55, 0.0, 0.07)
_LITTLE_SURPRISE = 1.5
_SURPRISE_WEIGHT = 0.14  # for each nat of a token's mean negative log-probability


class Judge(nn.Module):
    def __init__(self, width: int, hidden: int = 256) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(4 * width, elementwise_affine=False),
            nn.Dropout(0.1),
            nn.Linear(4 * width, hidden),
            nn.GELU(),
            nn.Linear(hidden, 2 * VERDICTS),
        )

    def forward(self, latest: Tensor, mean: Tensor) -> tuple[Tensor, Tensor]:
        """Each verdict's logit: if the line ends here, and if it goes on.

        Takes the states at the line's latest token and their mean over the line so far.
        """
        finished, promised = self.layers(torch.cat([latest, mean], -1)).chunk(2, -1)
        return finished, promised


def join_states(last: Tensor, middle: Tensor) -> Tensor:
    return torch.cat([last / last.square().mean(-1, keepdim=True).sqrt(), middle], -1)


def expected_score(logits: Tensor) -> Tensor:
    """The verdicts as one number, from 0 to 1."""
    return logits.sigmoid() @ logits.new_tensor(_VERDICT_WEIGHTS)


def mean_score(logits: Tensor) -> Tensor:
    """From 0 to 1, with every step up counting alike: in a song, sense matters as much as shine."""
    return logits[..., :TOP_SCORE].sigmoid().mean(-1)


def merit(logits: Tensor, surprise: Tensor | float) -> Tensor:
    """From 0 to 1. Of two lines that the judge likes, graders prefer the less surprising."""
    return (expected_score(logits) - _SURPRISE_WEIGHT * (surprise - _LITTLE_SURPRISE)).clamp(0, 1)
