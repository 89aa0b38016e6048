"""New text from old: the pretrained encoder guesses some subwords anew, so that no stretch is read twice."""

from dataclasses import replace

import torch
from torch.nn import functional

from ubiu_proj.encoding.vocabulary import load_vocabulary
from ubiu_proj.training.reader.tunable import FixedEncoder

_ALL_LAYERS = 1000
#: The share of a stretch's distinct subwords that are guessed, and how many of the best guesses are drawn from.
_GUESSED, _CHOICES = 0.2, 16
#: Above 1, since the likeliest guess is mostly the subword that stood there.
_TEMPERATURE = 1.3


class Rewording:
    def __init__(self, checkpoint, pieces, do):
        self._encoder = FixedEncoder(replace(checkpoint, layers=_ALL_LAYERS), {}, do)
        self._mask, self._pieces = load_vocabulary(checkpoint).mask, pieces
        self._letters = torch.nonzero(pieces.is_letters)[:, 0]
        names = ("dense.weight", "dense.bias", "layer_norm.weight", "layer_norm.bias", "bias")
        *self._head, bias = (do.tensor(self._encoder.pretrained.tensor(f"lm_head.{name}")) for name in names)
        self._outputs = self._encoder.embeddings[self._letters].float(), bias[self._letters]

    def __call__(self, ids, lengths):
        """All places of one subword in a stretch get the same guess, so a repeated word is still repeated."""
        stretch = torch.repeat_interleave(torch.as_tensor(lengths))
        distinct, group = torch.stack([stretch, ids], 1).unique(dim=0, return_inverse=True)
        is_guessed = (torch.rand(len(distinct)) < _GUESSED)[group] & self._pieces.is_letters[ids]
        states = self._encoder.read(torch.where(is_guessed, self._mask, ids), lengths)[is_guessed]
        matrix, bias, scale, shift = self._head
        hidden = functional.gelu(functional.linear(states, matrix, bias))
        hidden = functional.layer_norm(hidden, scale.shape, scale, shift).float()
        groups, group, counts = group[is_guessed].unique(return_inverse=True, return_counts=True)
        mean = torch.zeros(len(groups), len(scale)).index_add_(0, group, hidden) / counts[:, None]
        scores, best = functional.linear(mean, *self._outputs).topk(min(_CHOICES, len(self._letters)))
        guesses, original = self._letters[best], distinct[groups, 1]
        # A guess must leave the words' bounds where they are.
        fits = self._pieces.follows_space[guesses] == self._pieces.follows_space[original, None]
        # The highest of the scores with Gumbel noise is a draw from their softmax.
        noisy = scores.float() / _TEMPERATURE - torch.empty(scores.shape).exponential_().log()
        drawn = guesses.gather(1, noisy.masked_fill(~fits, -torch.inf).argmax(1, keepdim=True))[:, 0]
        return ids.masked_scatter(is_guessed, torch.where(fits.any(1), drawn, original)[group])
