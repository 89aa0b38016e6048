"""Training the networks with PyTorch: one member for each fold, and then the trees on their held-out opinions."""

import logging
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import torch

from ubiu_proj.base.columns import Array, as_symbols
from ubiu_proj.base.progress import progress
from ubiu_proj.base.threads import thread_count
from ubiu_proj.configuration.settings import Config
from ubiu_proj.features import Table
from ubiu_proj.features.word import word_feature
from ubiu_proj.language.module import GENERIC
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.scorers.boosting.trainer import TreeTrainer
from ubiu_proj.scorers.folds import Folds
from ubiu_proj.scorers.interface import PairScores
from ubiu_proj.scorers.neural.checkpoint import pin
from ubiu_proj.scorers.neural.encoder import load_encoder
from ubiu_proj.scorers.neural.keys import fit_key_space, set_keys
from ubiu_proj.scorers.neural.network import Arithmetic, Network, Networks, Tensor, Weights
from ubiu_proj.scorers.neural.readers import ATTENTION, VOCABULARY, WIDTH, PairReader, Reader, read_rows, reader_for
from ubiu_proj.scorers.neural.scorer import in_full, standardise
from ubiu_proj.scorers.targets import Targets
from ubiu_proj.text.batch import Batch

log = logging.getLogger(__name__)
#: The learning rate, and how far weights decay over the whole run: from nothing, and going on from a model.
_FRESH, _GOING_ON = (4e-3, 1.2), (1.5e-3, 0.2)
#: A step joins pieces from so many places, and a small corpus gets at least so many steps.
_PIECES, _FEWEST_STEPS = 4, 60
#: Mentions and edges are learned from fewer steps than pairs are.
_MOST_EASY_STEPS = 3000
#: A shorter run than this decays less.
_DECAY_STEPS = 400


class _Training(Arithmetic):
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._device = rng, "cuda" if torch.cuda.is_available() else "cpu"

    def tensor(self, values: Array) -> Tensor:
        return torch.from_numpy(values).to(self._device, torch.float32)

    def rows(self, table: Tensor, rows: Array) -> Tensor:
        return table.index_select(0, torch.from_numpy(rows.astype(np.int64)).to(self._device))

    def relu(self, values: Tensor) -> Tensor:
        return values.relu_()

    def drop(self, values: Tensor, share: float) -> Tensor:
        kept = np.frombuffer(self._rng.bytes(values.numel()), np.uint8).reshape(values.shape) >= 256 * share
        return values * self.tensor(kept.view(np.uint8)).mul_(1 / (1 - share))

    def summed(self, table: Tensor, codes: Array, dropped: float = 0) -> Tensor:
        hot = np.zeros((len(codes), len(table) + 1), np.float32)
        np.put_along_axis(hot, np.minimum(codes, len(table)), 1, 1)
        chosen = self.tensor(hot[:, :-1])
        return (self.drop(chosen, dropped) if dropped else chosen) @ table


class NeuralTrainer(TreeTrainer):
    def __init__(self, config: Config, gold: GoldMentions, folds: Folds, start: Networks | None) -> None:
        """With `start`, training goes on from those networks."""
        super().__init__(config, gold, folds)
        batch, settings = gold.mentions.batch, config.scorer
        checkpoint = start.encoder if start else pin(settings.encoder, settings.layers)
        log.info("reading %s words with the encoder", f"{len(batch):,}")
        vectors = load_encoder(checkpoint).encode(batch, keep=True)
        sample, nothing = vectors[:: len(vectors) // 50_000 + 1].astype(np.float32), np.zeros(0, np.float32)
        self.networks = deepcopy(start) or Networks(
            checkpoint,
            sample.mean(0),
            sample.std(0) + 1e-3,
            Network([], []),
            Network([], []),
            Network([], []),
            nothing,
            nothing,
            [],
        )
        self.networks.schemes = _schemes(batch)
        batch.vectors = standardise(vectors, self.networks)

    def fit_pairs(self, candidates: Pairs, spared: Array) -> PairScores:
        scored, weights = super().fit_pairs(candidates, spared), in_full(self.networks.pairs.members[0])
        fit_key_space(scored.pairs, self.networks, weights, self.config.scorer)
        set_keys(scored.pairs, self.networks, weights, self.config.scorer)
        return scored

    def fit_context(self, table: Table, targets: Targets) -> Array:
        reader = reader_for(table, self.networks, self.config.scorer, extend=True)
        log.info("training the network for %s on %s rows", type(table).__name__.lower(), f"{len(table):,}")
        fold, earlier = self.folds.of(targets.node), reader.network.members
        held_out = np.zeros(targets.labels.shape, np.float32)

        def fit(number: int) -> Weights:
            rows = np.flatnonzero((fold != number) & targets.weight.any(0))
            weights = self._fit_member(reader, targets, rows, earlier[number % len(earlier)] if earlier else {}, number)
            held_out[:, fold == number] = read_rows(reader, [in_full(weights)], np.flatnonzero(fold == number))
            return weights

        # A member is one thread's work, so its weights do not depend on the number of cores.
        with ThreadPoolExecutor(thread_count(), initializer=torch.set_num_threads, initargs=(1,)) as pool:
            reader.network.members = list(pool.map(fit, range(self.folds.count)))
        return held_out

    def _fit_member(self, reader: Reader, targets: Targets, rows: Array, start: Weights, seed: int) -> Weights:
        do = _Training(rng := np.random.default_rng(seed))
        heads = load_encoder(self.networks.encoder).next_attention[0].shape[1]
        sizes = {VOCABULARY: len(reader.network.vocabulary), WIDTH: len(self.networks.centre), ATTENTION: 2 * heads}
        weights = {
            name: do.tensor(_first_weights(shape, sizes, start.get(name), rng)).requires_grad_()
            for name, shape in reader.shapes.items()
        }
        pieces = list(reader.blocks(rows, reader.block // _PIECES))
        steps = max(_FEWEST_STEPS, self.config.scorer.epochs * len(pieces) // _PIECES) * bool(pieces)
        steps = steps if isinstance(reader, PairReader) else min(steps, _MOST_EASY_STEPS)
        order = np.concatenate(
            [rng.permutation(len(pieces)) for _ in range(steps * _PIECES // max(1, len(pieces)) + 1)]
        )
        rate, decay = _GOING_ON if start else _FRESH
        optimiser = torch.optim.AdamW(
            weights.values(), betas=(0.9, 0.98), weight_decay=decay / rate / max(steps, _DECAY_STEPS), fused=True
        )
        for step in progress(range(steps), "training", steps):
            chosen = np.concatenate([pieces[n] for n in np.unique(order[step * _PIECES : (step + 1) * _PIECES])])
            scores, own = reader.scores(weights, chosen, do), targets[chosen]
            found = scores.detach().cpu().numpy()
            scores.backward(
                do.tensor(np.stack([own.gradients(found[:, n].copy(), n)[0] for n in range(found.shape[1])], 1))
            )
            schedule = min((step + 1) / (0.05 * steps), 1 - step / steps, 1)
            optimiser.param_groups[0]["lr"] = rate * schedule
            optimiser.step()
            optimiser.zero_grad()
        return {name: own.detach().cpu().numpy().astype(np.float16) for name, own in weights.items()}


def _schemes(batch: Batch) -> list[str]:
    """The generic module's first, then by size."""
    scheme = as_symbols(word_feature(batch, "scheme"))
    by_size = [scheme.names[code] for code in np.argsort(-np.bincount(scheme.codes), kind="stable")]
    return sorted(by_size, key=GENERIC.__ne__)


def _first_weights(
    shape: tuple[int, ...], sizes: dict[int, int], earlier: Array | None, rng: np.random.Generator
) -> Array:
    """Earlier weights are kept, and the vocabulary's new rows start at 0."""
    weights = np.zeros([sizes.get(size, size) for size in shape], np.float32)
    if earlier is not None:
        weights[: len(earlier)] = earlier
    elif len(shape) > 1:
        weights += rng.normal(0, 0.1 if shape[0] == VOCABULARY else 0.6 / np.sqrt(len(weights)), weights.shape)
    return weights
