"""Where models run."""

import torch

from jamline.models.errors import UserError
from jamline.models.options import ModelOptions


def choose_device(options: ModelOptions) -> torch.device:
    if options.device == "cuda" and not torch.cuda.is_available():
        raise UserError("PyTorch finds no CUDA GPU here: unset JAMLINE_DEVICE to use the CPU.")
    return torch.device("cuda" if options.device != "cpu" and torch.cuda.is_available() else "cpu")
