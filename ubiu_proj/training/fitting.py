"""Training: from annotated documents to a model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.configuration.settings import Config
from ubiu_proj.language.module import Language
from ubiu_proj.linking.linker import Tuning, untuned
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.examples import with_origin
from ubiu_proj.memory.instances import Instances, Verdicts
from ubiu_proj.memory.interface import COREFERENT, instance_columns, pair_labels, verdicts_from
from ubiu_proj.memory.native import NativeEngine
from ubiu_proj.memory.svm import train_svm
from ubiu_proj.mentions.gold import GoldMentions, gold_mentions
from ubiu_proj.pairing.candidates import soon_pairs
from ubiu_proj.resolve.input_check import profile_of
from ubiu_proj.resolve.pipeline import Analysis, analyse
from ubiu_proj.scorers.boosting.trainer import TreeTrainer
from ubiu_proj.scorers.folds import make_folds
from ubiu_proj.store.model import Model
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import require_parse
from ubiu_proj.training.tuning import tune

log = logging.getLogger(__name__)
_MOST_TUNING_PAIRS = 200_000
Corpus = tuple[Sequence[Document], Language]


@dataclass
class Training:
    """All that does not depend on the learner's settings."""

    analysis: Analysis
    gold: GoldMentions
    trainer: TreeTrainer
    #: The rows of the analysis's pairs that are stored, and those rows as instances.
    stored: Array
    instances: Instances
    #: The fold of each of the analysis's pairs.
    fold: Array


def prepare(corpora: Sequence[Corpus], config: Config) -> Training:
    documents = [document for own, _ in corpora for document in own]
    require_parse(documents, "training")
    batch = Batch(documents, [language for own, language in corpora for _ in own])
    batch.report_repairs()
    gold = gold_mentions(batch, documents)
    if config.scorer.kind != "none":
        _require_chains(gold)
    folds = make_folds(batch, config)
    trainer = TreeTrainer(config, gold, folds)
    analysis = analyse(batch, config, trainer.fit_mentions, trainer.fit_pairs)
    trainer.fit_spans(analysis.heads[np.flatnonzero(gold.rows_for(analysis.heads) >= 0)])
    pairs = analysis.pairs
    coreferent = gold.coreferent(pairs)
    stored = soon_pairs(pairs, coreferent) if config.pairing.training_pairs == "soon" else np.arange(len(pairs))
    if 0 < config.learner.capacity < len(stored):
        stored = np.sort(np.random.default_rng(0).choice(stored, config.learner.capacity, replace=False))
    instances = Instances(instance_columns(pairs[stored], config.learner), pair_labels(coreferent[stored]))
    return Training(analysis, gold, trainer, stored, instances, folds.of(pairs.heads[1]))


def _unusable(batch: Batch, problem: str) -> UbiuError:
    return UbiuError(f"{', '.join(dict.fromkeys(document.source for document in batch.documents))}: {problem}")


def _require_chains(gold: GoldMentions) -> None:
    if not gold.chained.any():
        problem = "there is no chain of two mentions to learn from; annotate some, or run 'ubiu project'"
        raise _unusable(gold.mentions.batch, problem)


def classify_all(
    memory: Instances, columns: Sequence[Symbols], configs: Sequence[Config], engine: str
) -> list[Verdicts]:
    """Verdicts under configurations whose learners differ at most in k and voting."""
    if configs[0].learner.kind == "svm":
        return [train_svm(memory).classify(columns)] * len(configs)
    if engine == "native":
        rules = [(config.learner.k, config.learner.voting) for config in configs]
        return NativeEngine(memory, configs[0].learner).classify_with(columns, rules)
    return [build_engine(engine, memory, config.learner).classify(columns) for config in configs]


def tunings(training: Training, configs: Sequence[Config], engine: str) -> list[Tuning]:
    """Each fold is classified by the examples of the others. A large corpus lends only some of its documents."""
    if all(config.linking.accept != "tuned" for config in configs):
        return [untuned() for _ in configs]
    log.info("tuning thresholds on held-out documents")
    pairs = training.analysis.pairs
    rows = np.flatnonzero(pairs.mentions.document[pairs.anaphor] % -(-len(pairs) // _MOST_TUNING_PAIRS) == 0)
    columns = instance_columns(pairs[rows], configs[0].learner)
    shares = np.zeros((len(configs), len(rows)))
    for fold in np.unique(training.fold).tolist():
        asked = np.flatnonzero(training.fold[rows] == fold)
        others = training.instances[np.flatnonzero(training.fold[training.stored] != fold)]
        if len(asked) and len(np.unique(others.labels.codes)) > 1:
            verdicts = classify_all(others, [column[asked] for column in columns], configs, engine)
            shares[:, asked] = [own.share(COREFERENT) for own in verdicts]
    return [
        tune(pairs[rows], verdicts_from(share), training.gold, config.linking)
        if config.linking.accept == "tuned"
        else untuned()
        for config, share in zip(configs, shares, strict=True)
    ]


def finish(training: Training, config: Config, tuning: Tuning) -> Model:
    analysis, batch = training.analysis, training.analysis.heads.batch
    _require_chains(training.gold)
    if len(np.unique(training.instances.labels.codes)) < 2:
        raise _unusable(
            batch,
            f"training needs both coreferent and unrelated pairs, and the {len(training.stored)} found here lack one "
            "kind; give more text, or see with 'ubiu lang check' whether the language module finds the mentions",
        )
    memory, svm = None, None
    if config.learner.kind == "svm":
        svm = train_svm(training.instances)
    else:
        heads = analysis.pairs[training.stored].heads
        memory = with_origin(training.instances, batch, heads, config.learner.words)
    modules = {language.code: language.sources for language in batch.languages}
    about = {
        "trained on": f"{len(batch.documents):,} documents, {np.count_nonzero(~batch.is_zero):,} words, "
        f"{len(training.gold.entity):,} mentions"
    }
    profile = profile_of(batch, training.gold, config.learner.words)
    return Model(config, modules, profile, training.trainer.trees, tuning, memory, svm, about)


def train(corpora: Sequence[Corpus], config: Config, engine: str = "native") -> Model:
    if config.learner.kind == "memory":  # refuse at once the settings that resolving would refuse
        probe = Symbols.of("12")
        build_engine(engine, Instances([probe] * len(config.learner.features), probe), config.learner)
    training = prepare(corpora, config)
    # Both engines vote alike, so the fast one tunes unless the settings are TiMBL's alone.
    tuner = "timbl" if config.learner.needs_timbl else "native"
    return finish(training, config, tunings(training, [config], tuner)[0])
