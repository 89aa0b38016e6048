"""How strongly the encoder's next layer would let two heads attend to each other. It knows this without any labels."""

from functools import cache
from pathlib import Path

import numpy as np

from ubiu_proj.base.columns import Array, run_starts
from ubiu_proj.encoding.cache import kept_folder
from ubiu_proj.encoding.checkpoint import Checkpoint, Pretrained
from ubiu_proj.features.meaning import pair_blocks, word_vectors
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.scorers.frozen.stored import Networks

#: A byte's steps to one unit of the network's input.
STEPS = 16
_AT_ONCE = 2048


def attention(pairs: Pairs, networks: Networks) -> Array:
    """(pairs, 2 * heads) bytes: each attention head's score in both directions, less its mean for that anaphor."""
    matrix, bias = _next_attention(networks.encoder)
    _, heads, width, size = matrix.shape
    # The stored vectors are standardised, and the encoder's weights expect them as they were.
    flat = matrix.transpose(2, 0, 1, 3).reshape(width, -1)
    flat, bias = flat * networks.spread[:, None], bias.ravel() + networks.centre @ flat
    vectors, head = word_vectors(pairs.mentions.batch), pairs.mentions.head
    sides = np.empty((len(head), 2, heads, size), np.float16)
    for start in range(0, len(head), _AT_ONCE):
        rows = slice(start, start + _AT_ONCE)
        sides[rows] = (vectors[head[rows]].astype(np.float32) @ flat + bias).reshape(-1, 2, heads, size)
    found = np.empty((len(pairs), 2 * heads), np.int8)
    for rows, (earlier, a), (later, b) in pair_blocks(pairs):
        asking, asked = (sides[rows].astype(np.float32) for rows in (later, earlier))
        scores = (asking.transpose(1, 2, 0, 3) @ asked.transpose(1, 2, 3, 0)[::-1]).reshape(2 * heads, -1)
        scores = scores.take(b * len(earlier) + a, 1)
        scores -= (np.add.reduceat(scores, run_starts(b), 1) / np.bincount(b).astype(np.float32))[:, b]
        found[rows] = np.clip(np.round(scores.T * (STEPS / size**0.5)), -127, 127)
    return found


@cache
def _next_attention(checkpoint: Checkpoint) -> tuple[Array, Array]:
    """The queries and keys of the first layer that is left out, or else of the last: (2, heads, inputs, size)."""

    def write(folder: Path) -> None:
        pretrained = Pretrained(checkpoint)
        product, width = f"layers.{min(pretrained.layers, pretrained.all_layers - 1)}.qkv", pretrained.width
        for part, inputs in (("weight", width), ("bias", 1)):
            without_values = pretrained.weight(f"{product}.{part}", {})[: 2 * width]
            np.save(folder / part, without_values.reshape(2, pretrained.attention_heads, -1, inputs).swapaxes(2, 3))

    folder = kept_folder(f"{checkpoint.digest[:24]}-{checkpoint.layers}-attention", write)
    return np.load(folder / "weight.npy"), np.load(folder / "bias.npy")
