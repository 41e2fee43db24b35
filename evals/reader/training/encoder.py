"""MiniLM in PyTorch, made from the published ONNX file, and written back as a patch to that file."""

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from astra.tools.local.encoder import DIMENSIONS

LAYERS = 6
FROZEN_LAYERS = 2
HEADS = 12
_ATTENTION = ("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense")
_MATRICES = (*_ATTENTION, "intermediate.dense", "output.dense")
_NORMS = ("attention.output.LayerNorm", "output.LayerNorm")
_STEP = 2
"""Changes are rounded to this many of the file's 8-bit steps, which makes the patch smaller."""
_DROPOUT = 0.1


def _attend(barred: Tensor, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    # On a CPU, and with rows this short, PyTorch's fused attention is much slower to differentiate.
    with torch.autocast("cpu", enabled=False):
        return (queries @ keys.mT * queries.shape[-1] ** -0.5 + barred).softmax(-1) @ values


class Encoder(nn.Module):
    def __init__(self, published: bytes) -> None:
        super().__init__()
        self.published = published
        graph = onnx.load_from_string(published).graph
        self.arrays = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        # The file numbers its matrices in the order of their use.
        numbered = sorted(
            name.removesuffix("_quantized") for name in self.arrays if "MatMul" in name and "quant" in name
        )
        self.matrices = numbered
        self.linears = nn.ModuleList(self._linear(index, name) for index, name in enumerate(numbered))
        self.norms = nn.ModuleList(
            self._norm(f"encoder.layer.{layer}.{name}") for layer in range(LAYERS) for name in _NORMS
        )
        self.linears[: FROZEN_LAYERS * len(_MATRICES)].requires_grad_(False)
        self.norms[: FROZEN_LAYERS * len(_NORMS)].requires_grad_(False)
        self.words, self.places, kinds = (
            self._real(f"embeddings.{name}_embeddings.weight") for name in ("word", "position", "token_type")
        )
        self.places += kinds[0]
        self.first_norm = self._norm("embeddings.LayerNorm").requires_grad_(False)

    def _real(self, name: str) -> Tensor:
        steps = self.arrays[f"{name}_quantized"].astype(np.float32) - self.arrays[f"{name}_zero_point"]
        return torch.tensor(steps * self.arrays[f"{name}_scale"])

    def _bias_name(self, index: int) -> str:
        return f"encoder.layer.{index // len(_MATRICES)}.{_MATRICES[index % len(_MATRICES)]}.bias"

    def _linear(self, index: int, name: str) -> nn.Linear:
        weight = self._real(name)
        linear = nn.Linear(*weight.shape)
        linear.load_state_dict({"weight": weight.T, "bias": torch.tensor(self.arrays[self._bias_name(index)])})
        return linear

    def _norm(self, name: str) -> nn.LayerNorm:
        norm = nn.LayerNorm(DIMENSIONS, eps=1e-12)
        norm.load_state_dict({part: torch.tensor(self.arrays[f"{name}.{part}"]) for part in ("weight", "bias")})
        return norm

    def forward(self, ids: Tensor, places: Tensor, owners: Tensor) -> Tensor:
        """Messages lie end to end in rows, and a token attends only to those with the same owner."""
        states = self._dropped(self.first_norm(self.words[ids] + self.places[places]))
        barred = -1e4 * (owners[:, :, None] != owners[:, None, :])[:, None]
        for layer in range(LAYERS):
            *projections, mix, widen, narrow = self.linears[layer * len(_MATRICES) : (layer + 1) * len(_MATRICES)]
            split = (each(states).unflatten(-1, (HEADS, -1)).transpose(1, 2).float() for each in projections)
            attended = _attend(barred, *split).transpose(1, 2).flatten(2)
            states = self.norms[2 * layer](states + mix(attended))
            states = self.norms[2 * layer + 1](states + narrow(functional.gelu(widen(states))))
            states = self._dropped(states) if layer % 2 and layer < LAYERS - 1 else states
        return states

    def _dropped(self, states: Tensor) -> Tensor:
        return functional.dropout(states, _DROPOUT, self.training)

    def patch(self) -> NDArray[np.uint8]:
        """What to add to each byte of the published file to get this encoder."""
        tuned: dict[str, NDArray[np.generic]] = {}
        for index, (name, linear) in enumerate(zip(self.matrices, self.linears, strict=True)):
            moved = (linear.weight.detach().T - self._real(name)).numpy() / self.arrays[f"{name}_scale"]
            steps = self.arrays[f"{name}_quantized"] + _STEP * np.round(moved / _STEP)
            tuned[f"{name}_quantized"] = steps.clip(-127, 127).astype(np.int8)
            tuned[self._bias_name(index)] = linear.bias.detach().numpy()
        for index, norm in enumerate(self.norms):
            for part, value in norm.state_dict().items():
                tuned[f"encoder.layer.{index // 2}.{_NORMS[index % 2]}.{part}"] = value.numpy()
        patch = np.zeros(len(self.published), dtype=np.uint8)
        for name, array in tuned.items():
            before, after = self.arrays[name].tobytes(), np.ascontiguousarray(array).tobytes()
            at = self.published.index(before)
            patch[at : at + len(before)] = np.frombuffer(after, np.uint8) - np.frombuffer(before, np.uint8)
        return patch
