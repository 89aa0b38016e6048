"""Training: from annotated documents to a model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .columns import Array, Symbols
from .config import Config
from .document import Document
from .errors import UbiuError
from .examples import pair_labels, with_origin
from .fitness import profile_of, require_parse
from .helper.stages import learned_spans
from .helper.teacher import Teacher
from .language.module import Language
from .learners import Classifier, build_engine
from .learners.instances import Instances, Verdicts
from .learners.svm import train_svm
from .linking import COREFERENT, UNRELATED, untuned
from .markables.heads import Annotation, annotated_mentions
from .mentions import Text
from .model import Model
from .pairing import soon_pairs
from .pipeline import Analysis, analyse, instance_columns
from .tuning import tune

log = logging.getLogger(__name__)
_MOST_TUNING_PAIRS = 200_000


@dataclass
class Corpus:
    documents: Sequence[Document]
    language: Language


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
    documents = [document for corpus in corpora for document in corpus.documents]
    require_parse(documents, "training")
    text = Text(documents, [corpus.language for corpus in corpora for _ in corpus.documents])
    text.report_repairs()
    annotation = annotated_mentions(text)
    sources = ", ".join(dict.fromkeys(document.source for document in documents))
    if not annotation.chained.any():
        raise UbiuError(f"{sources}: there is no chain of two mentions to learn from; annotate some, or run 'ubiu project'")
    part = _parts(text, config.helper.folds)
    teacher = Teacher(config, annotation, part)
    analysis = analyse(text, config, teacher)
    if config.markables.span_features:
        learned_spans(teacher, analysis.heads[np.flatnonzero(annotation.rows_for(analysis.heads) >= 0)])
    pairs = analysis.pairs
    coreferent = annotation.coreferent(pairs)
    stored = soon_pairs(pairs, coreferent) if config.pairing.training_pairs == "soon" else np.arange(len(pairs))
    if 0 < config.learner.capacity < len(stored):
        stored = np.sort(np.random.default_rng(0).choice(stored, config.learner.capacity, replace=False))
    if len(set(coreferent[stored].tolist())) < 2:
        raise UbiuError(
            f"{sources}: training needs both coreferent and unrelated pairs, and the {len(pairs)} found here lack one "
            "kind; give more text, or see with 'ubiu lang check' whether the language module finds the mentions"
        )
    instances = Instances(instance_columns(pairs[stored], config), pair_labels(coreferent[stored]))
    return Training(analysis, annotation, teacher, stored, instances, part[pairs.heads[1]] % config.helper.folds)


def _parts(text: Text, folds: int) -> Array:
    """For each word, the unit that is held out with it: its document or, among too few, a run of sentences."""
    if len(text.documents) >= folds:
        return text.document
    return text.sentence * 2 * folds // len(text.sentences)


def build_classifier(instances: Instances, config: Config, engine: str) -> Classifier:
    return train_svm(instances) if config.learner.kind == "svm" else build_engine(engine, instances, config.learner)


def held_out_rows(training: Training) -> Array:
    """The pairs that tuning uses: all, or those of evenly spread documents."""
    pairs = training.analysis.pairs
    return np.flatnonzero(pairs.mentions.document[pairs.anaphor] % -(-len(pairs) // _MOST_TUNING_PAIRS) == 0)


def held_out_verdicts(training: Training, rows: Array, config: Config, engine: str) -> Verdicts:
    """Each fold is classified by the examples of the others."""
    columns = instance_columns(training.analysis.pairs[rows], config)
    share, distance = np.zeros(len(rows)), np.zeros(len(rows))
    for fold in range(config.helper.folds):
        asked = np.flatnonzero(training.fold[rows] == fold)
        others = training.instances[np.flatnonzero(training.fold[training.stored] != fold)]
        if len(asked) and len(np.unique(others.labels.codes)) > 1:
            verdicts = build_classifier(others, config, engine).classify([column[asked] for column in columns])
            share[asked], distance[asked] = verdicts.share(COREFERENT), verdicts.distance
    return Verdicts(Symbols((share > 0.5).astype(np.int32), [UNRELATED, COREFERENT]), np.stack([1 - share, share], 1), distance)


def finish(training: Training, config: Config, engine: str = "native") -> Model:
    analysis, text = training.analysis, training.analysis.heads.text
    tuning = untuned()
    if config.linking.accept == "tuned":
        log.info("tuning thresholds on held-out documents")
        rows = held_out_rows(training)
        verdicts = held_out_verdicts(training, rows, config, engine)
        tuning = tune(analysis.pairs[rows], verdicts, training.annotation, config.linking)
    memory, svm = None, None
    if config.learner.kind == "svm":
        svm = train_svm(training.instances)
    else:
        heads = analysis.pairs[training.stored].heads
        memory = with_origin(training.instances, text, heads, config.learner.words, learned=False)
        build_engine(engine, memory.instances[:100], config.learner)  # refuse now what resolving would refuse
    modules = {language.code: [list(source) for source in language.sources] for language in text.languages}
    about = {
        "trained on": f"{len(text.documents):,} documents, {np.count_nonzero(~text.is_zero):,} words, "
        f"{len(training.annotation.entity):,} mentions"
    }
    profile = profile_of(text, training.annotation, config.learner.words)
    return Model(config, modules, profile, training.teacher.helper, tuning, memory, svm, about)


def train(corpora: Sequence[Corpus], config: Config, engine: str = "native") -> Model:
    return finish(prepare(corpora, config), config, engine)
