"""Training: from annotated documents to a model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .columns import Array, Symbols
from .config import Config
from .document import Document
from .errors import UbiuError
from .fitness import profile_of, require_parse
from .helper.stages import learned_spans
from .helper.teacher import Teacher, fold_count
from .language.module import Language
from .learners import build_engine
from .learners.instances import Instances, Verdicts
from .learners.native import NativeEngine
from .learners.svm import train_svm
from .linking import COREFERENT, Tuning, pair_labels, untuned, verdicts_from
from .markables.heads import Annotation, annotated_mentions
from .mentions import Text
from .model import Model
from .pairing import soon_pairs
from .pipeline import Analysis, analyse, instance_columns
from .precedents import with_origin
from .tuning import tune

log = logging.getLogger(__name__)
_MOST_TUNING_PAIRS = 200_000
Corpus = tuple[Sequence[Document], Language]


@dataclass
class Training:
    """All that does not depend on the learner's settings."""

    analysis: Analysis
    annotation: Annotation
    teacher: Teacher
    #: The rows of the analysis's pairs that are stored, and those rows as instances.
    stored: Array
    instances: Instances
    #: The fold of each of the analysis's pairs.
    fold: Array


def prepare(corpora: Sequence[Corpus], config: Config) -> Training:
    documents = [document for own, _ in corpora for document in own]
    require_parse(documents, "training")
    text = Text(documents, [language for own, language in corpora for _ in own])
    text.report_repairs()
    annotation = annotated_mentions(text)
    if config.markables.features or config.markables.span_features or config.helper.first_pass:
        _require_chains(annotation)
    folds = fold_count(config, len(text))
    part = _parts(text, folds)
    teacher = Teacher(config, annotation, part)
    analysis = analyse(text, config, teacher)
    if config.markables.span_features:
        learned_spans(teacher, analysis.heads[np.flatnonzero(annotation.rows_for(analysis.heads) >= 0)])
    pairs = analysis.pairs
    coreferent = annotation.coreferent(pairs)
    stored = soon_pairs(pairs, coreferent) if config.pairing.training_pairs == "soon" else np.arange(len(pairs))
    if 0 < config.learner.capacity < len(stored):
        stored = np.sort(np.random.default_rng(0).choice(stored, config.learner.capacity, replace=False))
    instances = Instances(instance_columns(pairs[stored], config), pair_labels(coreferent[stored]))
    return Training(analysis, annotation, teacher, stored, instances, part[pairs.heads[1]] % folds)


def _unusable(text: Text, problem: str) -> UbiuError:
    return UbiuError(f"{', '.join(dict.fromkeys(document.source for document in text.documents))}: {problem}")


def _require_chains(annotation: Annotation) -> None:
    if not annotation.chained.any():
        problem = "there is no chain of two mentions to learn from; annotate some, or run 'ubiu project'"
        raise _unusable(annotation.mentions.text, problem)


def _parts(text: Text, folds: int) -> Array:
    """For each word, the unit that is held out with it: its document or, among too few, a run of sentences.

    Two parses of one text count as one document.
    """
    identity = Symbols.of(document.fingerprint() for document in text.documents)
    if len(identity.names) >= folds:
        return identity.codes[text.document]
    return text.sentence * 2 * folds // len(text.sentences)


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
    columns = instance_columns(pairs[rows], configs[0])
    shares = np.zeros((len(configs), len(rows)))
    for fold in np.unique(training.fold).tolist():
        asked = np.flatnonzero(training.fold[rows] == fold)
        others = training.instances[np.flatnonzero(training.fold[training.stored] != fold)]
        if len(asked) and len(np.unique(others.labels.codes)) > 1:
            verdicts = classify_all(others, [column[asked] for column in columns], configs, engine)
            shares[:, asked] = [own.share(COREFERENT) for own in verdicts]
    return [
        tune(pairs[rows], verdicts_from(share), training.annotation, config.linking)
        if config.linking.accept == "tuned"
        else untuned()
        for config, share in zip(configs, shares, strict=True)
    ]


def finish(training: Training, config: Config, tuning: Tuning) -> Model:
    analysis, text = training.analysis, training.analysis.heads.text
    _require_chains(training.annotation)
    if len(np.unique(training.instances.labels.codes)) < 2:
        raise _unusable(
            text,
            f"training needs both coreferent and unrelated pairs, and the {len(training.stored)} found here lack one "
            "kind; give more text, or see with 'ubiu lang check' whether the language module finds the mentions",
        )
    memory, svm = None, None
    if config.learner.kind == "svm":
        svm = train_svm(training.instances)
    else:
        heads = analysis.pairs[training.stored].heads
        memory = with_origin(training.instances, text, heads, config.learner.words)
    modules = {language.code: [list(source) for source in language.sources] for language in text.languages}
    about = {
        "trained on": f"{len(text.documents):,} documents, {np.count_nonzero(~text.is_zero):,} words, "
        f"{len(training.annotation.entity):,} mentions"
    }
    profile = profile_of(text, training.annotation, config.learner.words)
    return Model(config, modules, profile, training.teacher.helper, tuning, memory, svm, about)


def train(corpora: Sequence[Corpus], config: Config, engine: str = "native") -> Model:
    if config.learner.kind == "memory":  # refuse at once the settings that resolving would refuse
        probe = Symbols.of("12")
        build_engine(engine, Instances([probe] * len(config.learner.features), probe), config.learner)
    training = prepare(corpora, config)
    # Both engines vote alike, so the fast one tunes unless the settings are TiMBL's alone.
    tuner = "timbl" if config.learner.needs_timbl else "native"
    return finish(training, config, tunings(training, [config], tuner)[0])
