"""Several networks that answer as one, with the weighted mean of their scores."""

from functools import partialmethod

import torch


class Ensemble:
    """It has the methods of a `Network`. Where that takes or gives vectors, this has a list with each member's."""

    def __init__(self, networks, shares):
        self._networks, self._shares = networks, shares

    def _each(self, method, vectors, *arguments):
        return [getattr(network, method)(own, *arguments) for network, own in zip(self._networks, vectors, strict=True)]

    def _mean(self, scores):
        return sum(share * own for share, own in zip(self._shares, scores, strict=True))

    def _mixed(self, method, *arguments):
        return self._mean(self._each(method, *arguments))

    syntax = partialmethod(_each, "syntax")
    reference = partialmethod(_each, "reference")
    in_scheme = partialmethod(_each, "in_scheme")
    mentions = partialmethod(_each, "mentions")
    bounds = partialmethod(_mixed, "bounds")
    tags = partialmethod(_mixed, "tags")
    arcs = partialmethod(_mixed, "arcs")
    relations = partialmethod(_mixed, "relations")
    mention_scores = partialmethod(_mixed, "mention_scores")
    types = partialmethod(_mixed, "types")
    fine = partialmethod(_mixed, "fine")

    def edges(self, mentions, words, *places):
        members = zip(self._networks, mentions, words, strict=True)
        return list(map(self._mean, zip(*(network.edges(*own, *places) for network, *own in members), strict=True)))

    def coarse_sides(self, mentions):
        asking, asked, slopes = zip(*self._each("coarse_sides", mentions), strict=True)
        return torch.cat(list(map(torch.mul, asking, self._shares)), 1), torch.cat(asked, 1), self._mean(slopes)

    def coarse(self, *arguments):
        """This has no weights of its own, and is linear in what `coarse_sides` gives."""
        return self._networks[0].coarse(*arguments)
