"""A layer that treats all twelve pitch classes alike, and weights as midikg reads them."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor, nn

_INTERVALS = (torch.arange(12)[:, None] - torch.arange(12)) % 12


class Rotating(nn.Module):
    """From `inputs` x 12 to 12 x `outputs`, with one weight for each interval."""

    def __init__(self, inputs: int, outputs: int, scale: float = 1) -> None:
        super().__init__()
        self.weight = nn.Parameter(scale * torch.randn(12, inputs, outputs) / (12 * inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, rows: Tensor) -> Tensor:
        matrix = self.weight[_INTERVALS].permute(2, 0, 1, 3).flatten(0, 1).flatten(1)
        return (rows.flatten(-2) @ matrix).unflatten(-1, (12, -1)) + self.bias


def exported(network: nn.Module, for_each_root: Collection[str]) -> dict[str, np.ndarray]:
    """Return the weights by name. The biases of the layers `for_each_root` are repeated."""
    arrays = {}
    for name, tensor in network.state_dict().items():
        layer, part = name.replace("_", " ").split(".")
        if part == "bias":
            arrays[f"{layer} bias"] = np.tile(tensor.numpy(), 12 if layer in for_each_root else 1)
        else:
            arrays[layer] = tensor.numpy().T.copy() if tensor.dim() == 2 else tensor.numpy()
    return arrays
