"""The training loop, and the calibration after it."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn
from torch.nn import functional

from astra.evals.reader.training.encoder import Encoder
from astra.evals.reader.training.examples import Example
from astra.evals.reader.training.head import WIDTH, Head
from astra.tools.local.encoder import DIMENSIONS
from astra.tools.local.reader.labels import OUTPUTS

log = logging.getLogger(__name__)

TOKENS_A_STEP = 700
ROW = 40
ENCODER_RATE = 2e-4
HEAD_RATE = 1.5e-3
WARM_UP = 0.04
COMMON = 500


def _packed(messages: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """Ids, places and owners in rows with little padding, and where in those rows each token went."""
    width = max(ROW, *map(len, messages))
    used: list[int] = []
    starts = [0] * len(messages)
    for index in sorted(range(len(messages)), key=lambda index: -len(messages[index])):
        row = next((row for row, taken in enumerate(used) if taken + len(messages[index]) <= width), len(used))
        used += [0] * (row == len(used))
        starts[index] = row * width + used[row]
        used[row] += len(messages[index])
    where = torch.tensor(
        [start + place for start, ids in zip(starts, messages, strict=True) for place in range(len(ids))]
    )
    values = [(id, place, owner + 1) for owner, ids in enumerate(messages) for place, id in enumerate(ids)]
    rows = torch.zeros(3, len(used) * width, dtype=torch.long)
    rows[:, where] = torch.tensor(values).T
    return rows.unflatten(1, (-1, width)), where


def _joined(arrays: Sequence[ArrayLike]) -> Tensor:
    return torch.tensor(np.concatenate(arrays))


class Network(nn.Module):
    def __init__(self, published: bytes) -> None:
        super().__init__()
        self.encoder, self.head = Encoder(published), Head()

    def forward(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of each message's acts, alone and in context, and of each token's tag."""
        messages, head = [ids for each in batch for ids in each.ids], self.head
        rows, where = _packed(messages)
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(*rows).flatten(0, 1)[where].float()
        lengths = torch.tensor([len(ids) for ids in messages])
        owners, places = rows[2].flatten()[where] - 1, rows[1].flatten()[where]
        means = torch.zeros(len(messages), DIMENSIONS).index_add(0, owners, states) / lengths[:, None]
        alone, gists = head.summarise(means)

        inner = ((places > 0) & (places < lengths[owners] - 1)).float()
        tokens = head.read_tokens(states, _joined([rows for each in batch for rows in each.shapes]), inner)
        peaks = torch.zeros(len(messages), WIDTH).scatter_reduce(
            0, owners[:, None].expand(-1, WIDTH), tokens, "amax", include_self=False
        )
        firsts = np.cumsum([0, *(len(each.ids) for each in batch)])
        earlier = _joined([each.earlier.clip(0) + first for each, first in zip(batch, firsts, strict=False)])
        relations, standing = _joined([each.relations for each in batch]), _joined([each.standing for each in batch])
        message = head.in_context(gists + peaks / 2, gists[earlier], relations, standing)
        return alone, alone + head.acts(message), head.tags(tokens + head.to_tokens(message)[owners])


def _batches(examples: Sequence[Example]) -> Iterator[list[Example]]:
    batch: list[Example] = []
    for example in examples:
        batch.append(example)
        if sum(each.size for each in batch) >= TOKENS_A_STEP:
            yield batch
            batch = []
    yield from [batch] if batch else []


def _emphasis(examples: Sequence[Example]) -> Tensor:
    """A rare act counts for more, or it would not be learned in so few epochs."""
    counts = _joined([each.acts for each in examples]).sum(0)
    return (COMMON / counts.clamp(min=1)).sqrt().clamp(1, 3)


def _loss(network: Network, batch: Sequence[Example], emphasis: Tensor | None = None) -> Tensor:
    alone, acts, tags = network(batch)
    wanted = _joined([each.acts for each in batch])
    of_acts = functional.binary_cross_entropy_with_logits(acts, wanted, reduction="sum", pos_weight=emphasis)
    of_words = functional.binary_cross_entropy_with_logits(alone, wanted, reduction="sum", pos_weight=emphasis)
    of_tags = functional.cross_entropy(tags, _joined([tags for each in batch for tags in each.tags]), reduction="sum")
    return (of_acts + 0.4 * of_words + 0.5 * of_tags) / len(wanted)


def fit(network: Network, epoch: Callable[[], list[Example]], epochs: int, held_back: Sequence[Example]) -> None:
    groups: list[tuple[nn.Module, float, float]] = [
        (network.encoder, ENCODER_RATE, 0.0),
        (network.head, HEAD_RATE, 0.05),
    ]
    optimizer = torch.optim.AdamW(
        [{"params": part.parameters(), "weight_decay": decay} for part, _, decay in groups],
        betas=(0.9, 0.98),
        fused=True,
    )
    for number in range(epochs):
        examples = epoch()
        batches, emphasis, total = list(_batches(examples)), _emphasis(examples), 0.0
        network.train()
        for step, batch in enumerate(batches):
            done = (number + (step + 1) / (len(batches) + 1)) / epochs
            for group, (_, rate, _) in zip(optimizer.param_groups, groups, strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            loss = _loss(network, batch, emphasis)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            optimizer.step()
            total += loss.item()
        with torch.no_grad():
            checked = np.mean([_loss(network.eval(), batch).item() for batch in _batches(held_back)])
        seconds = time.process_time()
        log.info("Epoch %d: loss %.3f, held back %.3f, %.0f CPU s", number + 1, total / len(batches), checked, seconds)


def calibrate(network: Network, held_back: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """Platt scaling on chats that training did not see: one slope for all acts, and a restrained offset for each."""
    with torch.no_grad():
        logits = torch.cat([network.eval()(batch)[1] for batch in _batches(held_back)])
    wanted = _joined([each.acts for each in held_back])
    slope, offsets = torch.ones(1, requires_grad=True), torch.zeros(len(OUTPUTS), requires_grad=True)
    optimizer = torch.optim.Adam([slope, offsets], lr=0.02)
    for _ in range(200):
        optimizer.zero_grad()
        loss = functional.binary_cross_entropy_with_logits(logits * slope + offsets, wanted, reduction="sum")
        (loss + 4 * offsets.square().sum()).backward()
        optimizer.step()
    odds = (logits * slope + offsets).sigmoid().detach()
    for low, high in ((0.05, 0.25), (0.25, 0.45), (0.45, 0.7), (0.7, 0.9), (0.9, 1.0)):
        band = (low < odds) & (odds <= high)
        log.info("Odds of %.2f to %.2f: %.2f of %d are right", low, high, wanted[band].mean(), band.sum())
    return slope.detach(), offsets.detach()
