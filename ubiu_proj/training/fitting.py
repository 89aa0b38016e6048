"""Training: from annotated documents to a model."""

import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ubiu_proj.base.columns import Array, Rows, Symbols
from ubiu_proj.base.errors import UsageError
from ubiu_proj.base.extras import require_extra
from ubiu_proj.configuration.settings import Config
from ubiu_proj.features.mention import numbers
from ubiu_proj.linking.linker import Tuning, untuned
from ubiu_proj.memory.engines import build_engine
from ubiu_proj.memory.examples import Examples, join, select, with_origin
from ubiu_proj.memory.instances import Instances, Verdicts
from ubiu_proj.memory.interface import COREFERENT, instance_columns, pair_labels, verdicts_from
from ubiu_proj.memory.native import NativeEngine
from ubiu_proj.memory.svm import train_svm
from ubiu_proj.memory.vectors import VectorMemory
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.labelling import Labelled
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.pairing.candidates import soon_pairs
from ubiu_proj.reader.reading import Reader
from ubiu_proj.reader.stored import StoredReader
from ubiu_proj.resolve.input_check import profile_of
from ubiu_proj.resolve.parsers import choose_parsing
from ubiu_proj.resolve.pipeline import Analysis, analyse
from ubiu_proj.scorers.boosting.scorer import Trees
from ubiu_proj.scorers.boosting.trainer import TreeTrainer
from ubiu_proj.scorers.folds import make_folds
from ubiu_proj.scorers.reading.adviser import Adviser
from ubiu_proj.scorers.reading.scorer import ReaderScorer
from ubiu_proj.scorers.targets import pair_targets
from ubiu_proj.store.model import Model
from ubiu_proj.text.document import Document
from ubiu_proj.training.advising import trained_advisers
from ubiu_proj.training.answers import Corpus, answers, require_chains, unusable
from ubiu_proj.training.reader.starting import new_reader, start_model
from ubiu_proj.training.schemes import starting_rows
from ubiu_proj.training.sparing import spare
from ubiu_proj.training.tuning import tune

log = logging.getLogger(__name__)
_MOST_TUNING_PAIRS, _ENOUGH_GOLD_PAIRS = 200_000, 3000
#: With fewer examples, the model that training goes on from lends its own, and its thresholds.
_ENOUGH_EXAMPLES = 5000
#: With fewer, the vote is mostly chance.
_FEWEST_EXAMPLES = 500
#: A corpus of fewer words would miss the documents that it spares.
_LARGE_CORPUS = 300_000
#: Where a reader has learned a corpus's scheme. Four corpora gain up to 0.5 points over the bundled models' 0.35.
_THRESHOLD_IN_OWN_SCHEME = 0.3


@dataclass
class Training:
    """All that does not depend on the learner's settings."""

    analysis: Analysis
    gold: GoldMentions
    #: What was learned before the vote.
    trees: Trees
    reader: StoredReader | None
    advisers: dict[str, Adviser]
    corpora: Sequence[Corpus]
    #: The rows of the analysis's pairs that are stored, and those rows as instances.
    stored: Array
    instances: Instances
    #: The fold of each of the analysis's pairs.
    fold: Array
    #: The model that training went on from, and those of its examples that vote too where the new ones are few.
    start: Model | None = None
    inherited: Examples | None = None

    @property
    def keys(self) -> Array | None:
        keys = self.analysis.pairs.key
        return None if keys is None else keys[self.stored]


def parsed_corpora(corpora: Sequence[Corpus], parser: str | None, device: str | None = None) -> list[Corpus]:
    """The reader parses what has no parse. A `parser` that is named parses everything."""
    return [(choose_parsing(parser, lang, None, device).documents(documents), lang) for documents, lang in corpora]


def prepare(corpora: Sequence[Corpus], config: Config, device: str | None = None) -> Training:
    if config.scorer.kind == "frozen":
        raise UsageError("scorer.kind is 'frozen', which can no longer be trained; set it to neural")
    if config.scorer.kind == "neural":
        return _prepare_reader(corpora, config, device)
    training = examples_of(corpora, config, None, {}, device)
    training.analysis.heads.batch.report_repairs()
    return training


def _prepare_reader(corpora: Sequence[Corpus], config: Config, device: str | None) -> Training:
    """The examples come from documents that the reader and its advisers were not trained on."""
    start = start_model(config.scorer)
    first = start.reader if start and start.reader else new_reader(config.scorer)
    answers(corpora).mentions.batch.report_repairs()
    known = dict(start.advisers) if start and config.scorer.adviser != "none" else {}
    if not config.scorer.epochs:
        training = examples_of(corpora, config, first, known, device)
        return replace(training, start=start, inherited=_inherited(training, start, config))
    require_extra("neural", ("torch",), "Training a reader")
    from ubiu_proj.training.reader.fitting import fit_reader

    used, spared = spare(corpora, first.seen)
    require_chains(answers(used))
    advisers, rows = known | trained_advisers(used, config), starting_rows(corpora, first, config, device)
    reader = fit_reader(first, used, rows, config.scorer, device)
    training = examples_of(spared, config, reader, advisers, device)
    inherited = _inherited(training, start, config)
    is_small = sum(len(document) for documents, _ in corpora for document in documents) < _LARGE_CORPUS
    if not inherited and len(training.stored) < _FEWEST_EXAMPLES:
        log.info("the spared documents give too few examples, so all serve, and confidences may be too high")
        training = examples_of(corpora, config, reader, advisers, device)
    elif start and is_small and spared is not used and not config.scorer.tune_encoder:
        log.info("the corpus is small, so training is done again with the spared documents too")
        training.reader = fit_reader(first, corpora, rows, config.scorer, device)
        training.advisers = known | trained_advisers(corpora, config)
    return replace(training, corpora=corpora, start=start, inherited=inherited)


def examples_of(
    corpora: Sequence[Corpus],
    config: Config,
    reader: StoredReader | None,
    advisers: dict[str, Adviser],
    device: str | None,
) -> Training:
    """Scored by a `reader` that has not seen them, or else by the trees that are grown here."""
    trees = Trees()
    gold = answers(corpora)
    batch, folds = gold.mentions.batch, make_folds(gold.mentions.batch, config)
    if reader:
        analysis = analyse(batch, ReaderScorer(Reader(reader, batch.languages[0], device), config, advisers))
    else:
        if config.scorer.kind != "none":
            require_chains(gold)
        analysis = analyse(batch, trainer := TreeTrainer(config, gold, folds))
        trainer.fit_spans(analysis.heads[np.flatnonzero(gold.rows_for(analysis.heads) >= 0)])
        trees = trainer.trees
    pairs = analysis.pairs
    coreferent = gold.coreferent(pairs)
    stored = soon_pairs(pairs, coreferent) if config.pairing.training_pairs == "soon" else np.arange(len(pairs))
    stored = stored[pair_targets(gold, pairs).weight[0, stored] > 0]
    stored = stored[gold.labelled[pairs.mentions.document[pairs.anaphor[stored]]] != Labelled.PRONOUNS]
    stored = _rather_gold(pairs, stored)
    if 0 < config.learner.capacity < len(stored):
        stored = np.sort(np.random.default_rng(0).choice(stored, config.learner.capacity, replace=False))
    if config.scorer.kind != "none":  # their order would tell the order of the words
        stored = np.random.default_rng(0).permutation(stored)
    instances = Instances(instance_columns(pairs[stored], config.learner), pair_labels(coreferent[stored]))
    return Training(analysis, gold, trees, reader, advisers, corpora, stored, instances, folds.of(pairs.heads[1]))


def _inherited(training: Training, start: Model | None, config: Config) -> Examples | None:
    if len(training.stored) >= _ENOUGH_EXAMPLES:
        return None
    if not (start and start.memory and start.config.learner.features == config.learner.features):
        return None
    # They are stored in random order. What was learned from a user's corrections stays in its own model.
    rows = np.flatnonzero(start.memory.origin["learned"].equals(""))
    return select(start.memory, rows[: config.learner.capacity or None])


def _rather_gold(pairs: Pairs, rows: Rows) -> Array:
    """Projected labels only echo another model, so they neither vote nor tune where there are enough true ones."""
    gold = rows[~numbers(pairs.mentions, "is_projected")[pairs.anaphor[rows]]]
    return gold if len(gold) >= _ENOUGH_GOLD_PAIRS else rows


def classify_all(
    training: Training, rows: Rows | slice, pairs: Pairs, configs: Sequence[Config], engine: str
) -> list[Verdicts]:
    """The verdicts of some rows of the stored examples, under configurations that differ at most in k and voting."""
    memory, learner = training.instances[rows], configs[0].learner
    if learner.kind == "vectors":
        keys = np.asarray(training.keys)[rows]
        if older := training.inherited:
            memory, keys = Instances.join([memory, older.instances]), np.concatenate([keys, np.asarray(older.keys)])
        return [VectorMemory(memory, keys, config.learner).vote(pairs) for config in configs]
    columns = instance_columns(pairs, learner)
    if learner.kind == "svm":
        return [train_svm(memory).classify(columns)] * len(configs)
    if engine == "native":
        rules = [(config.learner.k, config.learner.voting) for config in configs]
        return NativeEngine(memory, learner).classify_with(columns, rules)
    return [build_engine(engine, memory, config.learner).classify(columns) for config in configs]


def tunings(training: Training, configs: Sequence[Config], engine: str) -> list[Tuning]:
    """Each fold is classified by the examples of the others. A large corpus lends only some of its documents."""
    if all(config.linking.accept != "tuned" for config in configs):
        return [untuned() for _ in configs]
    lent = _lent_tuning(training, training.start) if training.start else None
    if lent and len(training.stored) < _ENOUGH_EXAMPLES:
        return [lent] * len(configs)
    log.info("tuning thresholds on held-out documents")
    pairs = training.analysis.pairs
    document = pairs.mentions.document[pairs.anaphor]
    level = training.gold.labelled[document]
    rows = _rather_gold(pairs, np.flatnonzero(level <= max(Labelled.CHAINS, level.min(initial=Labelled.PRONOUNS))))
    stride = max(1, math.ceil(len(rows) / _MOST_TUNING_PAIRS))
    rows = rows[document[rows] % stride == 0]
    shares = np.zeros((len(configs), len(rows)))
    for fold in np.unique(training.fold).tolist():
        asked = np.flatnonzero(training.fold[rows] == fold)
        others = np.flatnonzero(training.fold[training.stored] != fold)
        if len(asked) and len(np.unique(training.instances.labels.codes[others])) > 1:
            verdicts = classify_all(training, others, pairs[rows[asked]], configs, engine)
            shares[:, asked] = [verdict.share(COREFERENT) for verdict in verdicts]
    return [
        tune(pairs[rows], verdicts_from(share), training.gold, config.linking, lent)
        if config.linking.accept == "tuned"
        else untuned()
        for config, share in zip(configs, shares, strict=True)
    ]


def _lent_tuning(training: Training, start: Model) -> Tuning:
    if training.reader and start.reader and training.reader.schemes.keys() - start.reader.schemes.keys():
        return replace(start.tuning, thresholds=[_THRESHOLD_IN_OWN_SCHEME] * len(start.tuning.thresholds))
    return start.tuning


def finish(training: Training, config: Config, tuning: Tuning) -> Model:
    analysis, batch = training.analysis, training.analysis.heads.batch
    if not training.inherited:
        require_chains(training.gold)
    if len(np.unique(training.instances.labels.codes)) < 2 and not training.inherited:
        raise unusable(
            batch,
            f"training needs both coreferent and unrelated pairs, and the {len(training.stored)} found here lack one "
            "kind; give more text, or see with 'ubiu lang check' whether the language module finds the mentions",
        )
    memory, svm = None, None
    if config.learner.kind == "svm":
        svm = train_svm(training.instances)
    else:
        memory = with_origin(training.instances, analysis.pairs[training.stored], config.learner.words)
        memory = join([memory, training.inherited]) if training.inherited else memory
    modules = {language.code: language.sources for _, language in training.corpora}
    documents = [document for documents, _ in training.corpora for document in documents]
    words, mentions = (
        sum(len(list(items(d))) for d in documents) for items in (Document.overt_nodes, Document.mentions)
    )
    about = {"trained on": f"{len(documents):,} documents, {words:,} words, {mentions:,} mentions"}
    profile = profile_of(batch, training.gold, config.learner.words)
    model = Model(config, modules, profile, training.trees, tuning, memory, svm, about, reader=training.reader)
    model.advisers = training.advisers
    if (start := training.start) and training.inherited:  # only what is credited is open
        model.sentences, model.credits = {name: start.sentences.get(name, {}) for name in start.credits}, start.credits
    return model


def train(
    corpora: Sequence[Corpus],
    config: Config,
    engine: str = "native",
    keep_sentences: bool = False,
    device: str | None = None,
) -> Model:
    if config.learner.kind == "memory":  # refuse at once the settings that resolving would refuse
        probe = Symbols.of("12")
        build_engine(engine, Instances([probe] * len(config.learner.features), probe), config.learner)
    training = prepare(corpora, config, device)
    # Both engines vote alike, so the fast one tunes unless the settings are TiMBL's alone.
    tuner = "timbl" if config.learner.needs_timbl else "native"
    model = finish(training, config, tunings(training, [config], tuner)[0])
    if keep_sentences:
        model.sentences |= sentences_of(training.analysis.pairs[training.stored])
    return model


def sentences_of(pairs: Pairs) -> dict[str, dict[str, list[str]]]:
    batch, sentences = pairs.mentions.batch, defaultdict[str, dict[str, list[str]]](dict)
    for number in np.unique(batch.sentence[np.concatenate(pairs.heads)]).tolist():
        index, sentence = batch.document[batch.sentence_start[number]], batch.sentences[number]
        document, first = batch.documents[index], batch.sentence[batch.document_start[index]]
        sentences[document.name][document.sentence_id(number - first)] = [
            document.form[n] for n in document.overt_nodes(sentence)
        ]
    return dict(sentences)
