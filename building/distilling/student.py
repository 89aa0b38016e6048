"""The reader that learns."""

from dataclasses import replace

import numpy as np
import torch

from building.distilling.disagreement import WEIGHTS, disagreement
from building.distilling.teacher import OnDevice
from ubiu_proj.reader.network import Network
from ubiu_proj.training.reader.fitting import as_stored
from ubiu_proj.training.reader.tunable import TunableEncoder

_RATE, _DECAY, _LARGEST_GRADIENT = 0.0003, 0.01, 1.0
#: Half of the change does better than all of it on held-out German and Spanish, though worse on Hungarian.
_KEPT_CHANGE = 0.5


class Student:
    def __init__(self, start, teacher):
        """`start` is a stored reader, and `teacher` a network."""
        self._start, self._teacher, self._do = start, teacher, OnDevice()
        self._encoder = TunableEncoder(start.encoder, start.changes, self._do, np.random.default_rng(0))
        weights = {name: self._do.tensor(values).requires_grad_() for name, values in start.weights.items()}
        self._network = Network(weights, self._do)
        self._parameters = [*weights.values(), *self._encoder.changes.values()]
        self._optimiser = torch.optim.AdamW(self._parameters, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)

    def loss(self, lesson):
        """For each subword."""
        with self._do.in_half_precision():
            states = self._encoder.read(lesson.ids, lesson.lengths).float()
        parts = disagreement(lesson, self._teacher, self._network, states, self._start.labels)
        return sum(WEIGHTS[name] * part for name, part in parts.items()) / len(lesson.ids)

    def learn(self, lesson, share_of_rate):
        self.loss(lesson).backward()
        torch.nn.utils.clip_grad_norm_(self._parameters, _LARGEST_GRADIENT)
        self._optimiser.param_groups[0]["lr"] = _RATE * share_of_rate
        self._optimiser.step()
        self._optimiser.zero_grad()

    def reader(self):
        def kept(before, after):
            return as_stored({name: self._do.tensor(before[name]).lerp(after[name], _KEPT_CHANGE) for name in after})

        start = self._start
        changes, weights = kept(start.changes, self._encoder.changes), kept(start.weights, self._network.weights)
        return replace(start, changes=changes, weights=weights)

    def state(self):
        return [parameter.detach() for parameter in self._parameters], self._optimiser.state_dict()

    def restore(self, state):
        values, optimiser = state
        for parameter, saved in zip(self._parameters, values, strict=True):
            parameter.detach().copy_(saved)
        self._optimiser.load_state_dict(optimiser)
