"""The part of the network that reads a message in its context, and names its acts and spans."""

import io
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from astra.tools.local.encoder import DIMENSIONS
from astra.tools.local.reader.cues import RELATIONS, STANDING, WINDOW
from astra.tools.local.reader.labels import OUTPUTS, TAGS
from astra.tools.local.reader.tokens import SHAPES

WIDTH = 128
_HEADS = 4
_RARE = -4.0


def _two_layers(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 2 * WIDTH), nn.GELU(), nn.Dropout(0.1), nn.Linear(2 * WIDTH, outputs))


class Look(nn.Module):
    """The message attends to the earlier ones, and may attend to nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.query, self.keys = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.think = _two_layers(2 * WIDTH, WIDTH)

    def forward(self, message: Tensor, earlier: Tensor, present: Tensor) -> Tensor:
        normed = self.norm(message)
        query = self.query(normed).reshape(-1, 1, _HEADS, WIDTH // _HEADS)
        keys, values = self.keys(earlier).reshape(-1, WINDOW, 2, _HEADS, WIDTH // _HEADS).unbind(2)
        scores = (query * keys).sum(-1) * (WIDTH // _HEADS) ** -0.5 + (present[..., None] - 1) * 1e4
        weights = torch.cat([scores, torch.zeros_like(scores[:, :1])], 1).softmax(1)[:, :WINDOW]
        return message + self.think(torch.cat([normed, (weights[..., None] * values).sum(1).flatten(1)], -1))


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.drop = nn.Dropout(0.1)
        self.alone = nn.Linear(DIMENSIONS, len(OUTPUTS))
        nn.init.constant_(self.alone.bias, _RARE)
        self.gist = nn.Linear(DIMENSIONS + len(OUTPUTS), WIDTH)
        self.token, self.shape = nn.Linear(DIMENSIONS, WIDTH), nn.Linear(SHAPES, WIDTH)
        self.neighbours = nn.Linear(3 * WIDTH, WIDTH)
        self.related, self.standing = nn.Linear(RELATIONS, WIDTH), _two_layers(STANDING, WIDTH)
        self.earlier_norm, self.last_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.looks = nn.ModuleList([Look(), Look()])
        self.acts = nn.Linear(WIDTH, len(OUTPUTS))
        self.to_tokens, self.tags = nn.Linear(WIDTH, WIDTH), _two_layers(WIDTH, len(TAGS))

    def summarise(self, means: Tensor) -> tuple[Tensor, Tensor]:
        """Each message's acts as far as its own words tell, and its gist."""
        alone = self.alone(self.drop(means))
        return alone, self.gist(torch.cat([self.drop(means), 4 * alone.detach().sigmoid()], -1))

    def read_tokens(self, states: Tensor, shapes: Tensor, inner: Tensor) -> Tensor:
        """Tokens end to end. `inner` is 0 for the marks that part the messages."""
        tokens = self.token(self.drop(states)) + self.shape(shapes)
        padded = functional.pad(tokens * inner[:, None], (0, 0, 1, 1))
        return tokens + functional.gelu(self.neighbours(torch.cat([padded[:-2], tokens, padded[2:]], -1)))

    def in_context(self, own: Tensor, earlier: Tensor, relations: Tensor, standing: Tensor) -> Tensor:
        message = own + self.standing(standing)
        earlier = self.earlier_norm(earlier + 3 * self.related(relations))
        for look in self.looks:
            message = look(message, earlier, relations[..., :WINDOW].sum(-1))
        return self.last_norm(message)


class OneMessage(nn.Module):
    """The head as the product runs it, with its odds calibrated."""

    def __init__(self, head: Head, slopes: Tensor, offsets: Tensor) -> None:
        super().__init__()
        self.head, self.slopes, self.offsets = head, slopes, offsets

    def forward(
        self, states: Tensor, shapes: Tensor, earlier: Tensor, relations: Tensor, standing: Tensor
    ) -> tuple[Tensor, Tensor]:
        head = self.head
        alone, gist = head.summarise(states.mean(0, keepdim=True))
        tokens = head.read_tokens(states, shapes, functional.pad(torch.ones_like(states[2:, 0]), (1, 1)))
        own = gist + tokens.amax(0, keepdim=True) / 2
        message = head.in_context(own, head.summarise(earlier)[1][None], relations[None], standing[None])
        acts = (alone + head.acts(message))[0] * self.slopes + self.offsets
        return acts.sigmoid(), head.tags(tokens + head.to_tokens(message)).softmax(-1)

    def to_onnx(self) -> bytes:
        for parameter in self.parameters():
            parameter.data = parameter.data.bfloat16().float()  # two bytes of each four are then zero, and zip away
        sizes = {
            "states": (5, DIMENSIONS),
            "shapes": (5, SHAPES),
            "earlier": (WINDOW, DIMENSIONS),
            "relations": (WINDOW, RELATIONS),
            "standing": (STANDING,),
        }
        file = io.BytesIO()
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                self.eval(),
                tuple(torch.zeros(size) for size in sizes.values()),
                file,
                input_names=list(sizes),
                output_names=["acts", "tags"],
                dynamic_axes={name: {0: "tokens"} for name in ("states", "shapes", "tags")},
                dynamo=False,
            )
        return file.getvalue()
