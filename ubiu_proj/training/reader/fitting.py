"""The training loop."""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch

from ubiu_proj.base.progress import progress
from ubiu_proj.base.threads import thread_count
from ubiu_proj.configuration.settings import Scoring
from ubiu_proj.encoding.vocabulary import load_vocabulary
from ubiu_proj.encoding.windows import CONTEXT
from ubiu_proj.mentions.labelling import Labelled
from ubiu_proj.reader.network import Network, Tensor
from ubiu_proj.reader.reading import Reader
from ubiu_proj.reader.stored import GENERIC_ROW, StoredReader, Weights
from ubiu_proj.training.answers import Corpus, answers
from ubiu_proj.training.reader.losses import Losses, Training
from ubiu_proj.training.reader.texts import Stretch, Text, stretches, texts_of
from ubiu_proj.training.reader.tunable import TunableEncoder
from ubiu_proj.training.schemes import having_loose_edges, linking_more, scheme_name, skipping_headlines
from ubiu_proj.training.sparing import chains_digest

log = logging.getLogger(__name__)
#: The shares of the run in which the learning rate rises, and falls to nothing.
_WARMING, _COOLING = 0.06, 0.7
_DECAY, _LARGEST_GRADIENT = 0.01, 2.0
#: A small corpus is read more often than `epochs` says, up to so many steps and times.
_FEWEST_STEPS, _MOST_REPEATS = 300, 5
#: With several schemes, this share of the stretches also teaches the generic one.
_GENERIC_SHARE = 0.3
#: While the encoder is tuned, this share of the documents is cut short, since people type short texts.
_SHORT_SHARE, _SHORT = 0.2, 160
#: A trained network keeps this share of what a corpus changes, which fits new text better than all of it does.
#: A short run is mostly noise, and keeps less: half as much at so many steps.
_KEPT_CHANGE, _HALF_TRUSTED_STEPS = 0.5, 50
#: The mix would half undo what a corpus counts as a mention. So these few weights are fitted to it again, in a
#: share of the steps.
_MENTION_WEIGHTS, _MENTION_STEPS = ("is_mention.weight", "is_mention.bias"), 0.25
#: Training on a smaller share of a corpus, whose rest the reader knows, would only shake what it knows.
_LEAST_NEW = 0.05


def fit_reader(
    start: StoredReader,
    corpora: Sequence[Corpus],
    rows: dict[str, int],
    settings: Scoring,
    device: str | None,
) -> StoredReader:
    """`rows` are `starting_rows`."""
    gold = answers(corpora)
    batch, rng = gold.mentions.batch, np.random.default_rng(0)
    codes = list(dict.fromkeys(language.code for language in batch.languages))
    start = replace(
        start, weights=start.weights | (start.variants.get(codes[0], {}) if len(codes) == 1 else {}), variants={}
    )
    readers = {id(language): Reader(start, language, device) for language in batch.languages}
    texts = list(texts_of(gold, [readers[id(language)] for language in batch.languages]))
    torch.set_num_threads(thread_count())
    do = Training("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu", rng)
    encoder = TunableEncoder(start.encoder, start.changes, do, rng) if settings.tune_encoder else None
    seen = [(document.fingerprint(), chains_digest(document)) for documents, _ in corpora for document in documents]
    # The encoder's states give away the answers that it was tuned on, so the network must not learn from those again.
    new = [text for text, (key, digest) in zip(texts, seen, strict=True) if encoder or start.seen.get(key) != digest]
    if len(new) < len(texts):
        log.info("the reader has trained on %d of these documents already", len(texts) - len(new))
    names = list(map(scheme_name, batch.documents, batch.languages))
    trainer = _Trainer(readers[id(batch.languages[0])], encoder, do, settings, rng)
    schemes = trainer.add_schemes(names, texts, rows)
    if sum(len(text.ids) for text in new) > _LEAST_NEW * sum(len(text.ids) for text in texts):
        trainer.train(new)
    for code in set(codes) - set(names):  # its documents all name a scheme, of which it takes the commonest
        used = Counter(name for name, language in zip(names, batch.languages, strict=True) if language.code == code)
        schemes[code] = schemes[used.most_common(1)[0][0]]
    return replace(
        start,
        changes=as_stored(encoder.changes) if encoder else start.changes,
        weights=as_stored(trainer.weights),
        schemes=dict(sorted((start.schemes | schemes).items())),
        benefit_of_doubt={code: share for code, share in start.benefit_of_doubt.items() if code not in codes},
        context=CONTEXT,
        taught=sorted({*start.taught, *linking_more(gold)}),
        without_headlines=sorted({*start.without_headlines}.difference(codes).union(skipping_headlines(gold))),
        with_loose_edges=sorted({*start.with_loose_edges}.difference(codes).union(having_loose_edges(gold))),
        seen=dict(sorted([*start.seen.items(), *seen])),
    )


def share_of_rate(step: int, steps: int) -> float:
    return min((step + 1) / (_WARMING * steps), 1, (1 - step / steps) / _COOLING)


def as_stored(tensors: dict[str, Tensor]) -> Weights:
    return {name: tensors[name].detach().cpu().numpy().astype(np.float16) for name in sorted(tensors)}


class _Trainer:
    def __init__(
        self,
        reader: Reader,
        encoder: TunableEncoder | None,
        do: Training,
        settings: Scoring,
        rng: np.random.Generator,
    ) -> None:
        self._reader, start = reader, reader.stored
        self.weights = {name: do.tensor(values.astype(np.float32)) for name, values in start.weights.items()}
        self._start, self._encoder, self._do, self._settings, self._rng = start, encoder, do, settings, rng
        # What a trained reader knows of syntax stays right for as long as its encoder stays as it is.
        self._with_syntax = bool(encoder) or not start.seen

    def add_schemes(self, names: Sequence[str], texts: Sequence[Text], rows: dict[str, int]) -> dict[str, int]:
        """Each name gets a new row, which begins as a copy of its known one in `rows`."""
        known = self.weights["scheme"]
        schemes = {name: row for row, name in enumerate(dict.fromkeys(names), len(known))}
        self.weights["scheme"] = torch.cat([known, known[[rows[name] for name in schemes]]])
        for name, text in zip(names, texts, strict=True):
            text.scheme = schemes[name]
        return schemes

    def train(self, texts: Sequence[Text]) -> None:
        settings, encoder = self._settings, self._encoder
        steps = settings.epochs * sum(len(text.ids) for text in texts) // settings.step_size + 1
        steps = max(steps, min(_FEWEST_STEPS, _MOST_REPEATS * steps))
        self._encode(texts)
        log.info("training the reader in %s steps", f"{steps:,}")
        groups = [(list(self.weights.values()), settings.rate)]
        groups += [(list(encoder.changes.values()), settings.encoder_rate)] if encoder else []
        before = {name: tensor.detach().clone() for name, tensor in self.weights.items() if name != "scheme"}
        self._descend(texts, groups, steps)
        if not self._with_syntax:
            kept = _KEPT_CHANGE * steps / (steps + _HALF_TRUSTED_STEPS)
            self.weights = {name: tensor.detach() for name, tensor in self.weights.items()}
            self.weights |= {name: old.lerp(self.weights[name], kept) for name, old in before.items()}
            groups = [([self.weights[name] for name in _MENTION_WEIGHTS], settings.rate)]
            self._descend(texts, groups, math.ceil(_MENTION_STEPS * steps))

    def _descend(self, texts: Sequence[Text], groups: list[tuple[list[Tensor], float]], steps: int) -> None:
        """`groups` are the tensors to train, each with its learning rate."""
        parameters = [tensor.requires_grad_() for tensors, _ in groups for tensor in tensors]
        optimiser = torch.optim.AdamW(
            [{"params": tensors, "lr": rate} for tensors, rate in groups],
            betas=(0.9, 0.98),
            weight_decay=_DECAY * self._with_syntax,  # it would wear down the weights for syntax too
            fused=True,
        )
        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: share_of_rate(step, steps))
        losses = Losses(Network(self.weights, self._do), self._do, self._start.labels, self._with_syntax)
        for step in progress(islice(self._steps(texts), steps), "training", steps):
            with torch.autocast(self._do.device, torch.bfloat16, enabled=self._do.device != "cpu"):
                loss = sum(map(losses.of, step, self._states(step)))
            if loss.requires_grad:  # type: ignore[union-attr]
                (loss / self._settings.step_size).backward()  # type: ignore[union-attr]
                torch.nn.utils.clip_grad_norm_(parameters, _LARGEST_GRADIENT)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()

    def _encode(self, texts: Sequence[Text]) -> None:
        """An encoder that is not tuned reads each text once, just as it does when resolving."""
        if unread := [text for text in texts if text.states is None and not self._encoder]:
            for text, states in zip(unread, self._reader.encoder.read([text.ids for text in unread]), strict=True):
                text.states = states

    def _states(self, step: list[Stretch]) -> Iterator[Tensor]:
        if not self._encoder:
            return (self._do.tensor(np.asarray(stretch.text.states)[stretch.subwords]) for stretch in step)
        ids = [stretch.text.ids[stretch.subwords] for stretch in step]
        if (masked := self._settings.masked) and (mask := load_vocabulary(self._start.encoder).mask) is not None:
            ids = [np.where(self._rng.random(len(part)) < masked, mask, part) for part in ids]
        lengths = list(map(len, ids))
        return iter(self._encoder.read(self._do.indices(np.concatenate(ids)), lengths).split(lengths))

    def _steps(self, texts: Sequence[Text]) -> Iterator[list[Stretch]]:
        step: list[Stretch] = []
        for stretch in self._stretches(texts):
            step.append(stretch)
            if sum(map(len, step)) >= self._settings.step_size:
                yield step
                step = []

    def _stretches(self, texts: Sequence[Text]) -> Iterator[Stretch]:
        """Without end: all of the texts in random order, again and again."""
        rng, has_several = self._rng, len({text.scheme for text in texts}) > 1
        while True:
            cut: list[tuple[Text, slice]] = []
            for text in texts:
                is_short = self._encoder and text.labelled != Labelled.PRONOUNS and rng.random() < _SHORT_SHARE
                cut += ((text, words) for words in stretches(text, _SHORT if is_short else self._settings.stretch, rng))
            for text, words in map(cut.__getitem__, rng.permutation(len(cut))):
                yield Stretch(
                    text, words, GENERIC_ROW if has_several and rng.random() < _GENERIC_SHARE else text.scheme
                )
