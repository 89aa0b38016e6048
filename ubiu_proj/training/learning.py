"""Teaching a model corrected documents, and taking them out again. Neither needs the corpus that it was trained on."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from operator import eq

import msgspec
import numpy as np

from ubiu_proj.base.columns import Array, Mask, run_starts
from ubiu_proj.base.errors import UbiuError, some_of
from ubiu_proj.memory.examples import Examples, join, select, with_origin
from ubiu_proj.memory.instances import Instances
from ubiu_proj.memory.interface import instance_columns, pair_labels
from ubiu_proj.mentions.gold import GoldMentions, gold_mentions
from ubiu_proj.mentions.labelling import heading
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.resolve.parts import pruning_less
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.learned import LearnedDocument, key_of, sketch_of
from ubiu_proj.store.model import Model
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document
from ubiu_proj.training.adapting import fit_adapter, lessons_of
from ubiu_proj.training.adjusting import fit_adjustment, reader_lessons
from ubiu_proj.training.withholding import without_rare_words

log = logging.getLogger(__name__)
#: The share of word pairs from which a document is a version of a learned one: under the same name, and under another.
_REVISED, _RENAMED = 0.45, 0.8
#: A document adds at most this share of the trained examples to the memory of a model with trees.
_SHARE_OF_THE_MEMORY = 0.02


def learned_documents(model: Model) -> list[str]:
    return list(_labels(model).values())


def _names(model: Model) -> dict[str, str]:
    """Of the learned documents, by fingerprint. Format 1 records them in its examples alone."""
    names: dict[str, str] = {}
    for examples in [*filter(None, [model.memory]), *model.corrections.values()]:
        learned = ~examples.origin["learned"].equals("")
        names |= zip(*(examples.origin[column][learned].strings() for column in ("learned", "document")), strict=True)
    return names | {document.fingerprint: document.name for document in model.learned}


def _labels(model: Model) -> dict[str, str]:
    """By fingerprint. Documents that share a name are told apart as `notes@1f3a9c`."""
    names = _names(model)
    bearers = Counter(names.values())
    return {key: name if bearers[name] == 1 else f"{name}@{key[:6]}" for key, name in names.items()}


def forget(model: Model, names: Collection[str]) -> Model:
    fingerprints = {label: fingerprint for fingerprint, label in _labels(model).items()}
    for name in (name for name in names if name not in fingerprints):
        if namesakes := [label for label in fingerprints if label.rpartition("@")[0] == name]:
            raise UbiuError(f"the model has learned several documents '{name}'; choose from {', '.join(namesakes)}")
        raise UbiuError(
            f"the model has learned no document '{name}'; it has learned {', '.join(fingerprints) or 'none'}"
        )
    gone = {fingerprints[name] for name in names}
    return _adapted(_without(model, gone), {old.language for old in model.learned if old.fingerprint in gone})


def learn(resolver: Resolver, documents: Sequence[Document], keep_sentences: bool = False) -> Model:
    """A document replaces its earlier versions. One that says `# checked = no` is left out."""
    if resolver.model.memory is None:
        raise UbiuError("an SVM has no memory to add to; train with learner.kind=memory")
    checked = _checked(documents)
    replaced = {*checked, *_earlier_versions(resolver.model, checked.values())}
    model = _without(resolver.model, replaced)
    # The model as it was trained reads every document, so that what is stored does not depend on the order of learning.
    config = model.config
    if not model.reader:  # trees learn from the pairs that they would prune
        config = pruning_less(config)
        config = msgspec.structs.replace(config, helper=msgspec.structs.replace(config.helper, vote_above=0.0))
    unadapted = resolver.with_model(replace(model, config=config, adapters={}, adjustments={}, corrections={}))
    examples, learned = list(filter(None, [model.memory])), list(model.learned)
    for batch in batches(checked.values()):
        analysis = unadapted.analyse(batch)
        pairs, gold = analysis.pairs, gold_mentions(analysis.heads.batch, batch)
        space = model.reader and model.reader.key_space
        for_reader = reader_lessons(analysis.candidates, gold, space) if space else [None] * len(batch)
        coreferent, document_of = gold.coreferent(pairs), pairs.mentions.document[pairs.anaphor]
        _report_unreachable(batch, gold, pairs, coreferent)
        for number, document in enumerate(batch):
            rows, rng = np.flatnonzero(document_of == number), np.random.default_rng(0)
            lessons = lessons_of(pairs[rows], coreferent[rows], rng)
            identity = document.name, document.fingerprint(), resolver.language.code
            learned.append(
                LearnedDocument(*identity, key_of(document), lessons, sketch_of(document), for_reader[number])
            )
        examples.append(_examples(model, pairs, coreferent, keep_sentences))
    kept = {key: _sentences(document) for key, document in checked.items() if keep_sentences}
    languages = {resolver.language.code, *(d.language for d in resolver.model.learned if d.fingerprint in replaced)}
    return _adapted(replace(model, memory=join(examples), learned=learned, sentences=model.sentences | kept), languages)


def _earlier_versions(model: Model, documents: Iterable[Document]) -> Iterator[str]:
    """The fingerprints of the learned documents of which one of these is a revised or redacted copy."""
    names, sketches = _names(model), {old.fingerprint: old.sketch for old in model.learned}
    for document in documents:
        sketch, unchanged = sketch_of(document), document.fingerprint()
        for key, name in names.items():
            if sketches.get(key):
                shared = sum(map(eq, sketch, sketches[key])) / len(sketch)
            elif name == document.name and model.memory:
                shared = _share_of_stored_words(model.memory, key, document)
            else:
                continue
            if key != unchanged and shared >= (_REVISED if name == document.name else _RENAMED):
                log.info("'%s' replaces an earlier version of it, which was learned as '%s'", document.name, name)
                yield key


def _share_of_stored_words(memory: Examples, fingerprint: str, document: Document) -> float:
    """Squared, to estimate the share of word pairs, as a sketch does."""
    stored = memory.origin["anaphor_word"][memory.origin["learned"].equals(fingerprint)].compact().names
    return (len(set(stored).intersection(document.form)) / max(1, len(stored))) ** 2


def _sentences(document: Document) -> dict[str, list[str]]:
    return {document.sentence_id(n): document.overt_forms(sentence) for n, sentence in enumerate(document.sentences)}


def labelled_instances(resolver: Resolver, documents: Sequence[Document]) -> Instances:
    """The pairs that the model would classify, with the documents' own answers."""
    pairs = resolver.analyse(documents).pairs
    coreferent = gold_mentions(pairs.mentions.batch, documents).coreferent(pairs)
    return Instances(instance_columns(pairs, resolver.model.config.learner), pair_labels(coreferent))


def _checked(documents: Sequence[Document]) -> dict[str, Document]:
    """By fingerprint."""
    if not documents:
        raise UbiuError("there are no documents to learn")
    unchecked = [document.name for document in documents if heading(document, "checked") == "no"]
    if len(unchecked) == len(documents):
        raise UbiuError(
            f"{documents[0].source}: no document is marked as checked; mark those that you corrected in 'ubiu edit'"
        )
    if unchecked:
        log.info("not learned, as they are not marked as checked: %s", some_of(unchecked))
    checked = [document for document in documents if heading(document, "checked") != "no"]
    if not any(document.entities or heading(document, "checked") for document in checked):
        raise UbiuError(f"{documents[0].source}: there are no mentions to learn from; give the corrected file")
    return {document.fingerprint(): document for document in checked}


def _report_unreachable(documents: Sequence[Document], gold: GoldMentions, pairs: Pairs, coreferent: Mask) -> None:
    anaphors = np.flatnonzero(gold.anaphoric)
    missed = np.setdiff1d(anaphors, gold.rows_for(pairs.mentions)[pairs.anaphor[coreferent]])
    places = zip(missed.tolist(), gold.mentions.document[missed].tolist(), strict=True)
    if links := [f"'{documents[n].words_of(gold.originals[row])}' in {documents[n].name}" for row, n in places]:
        log.info("these links hold in their own document alone, as the model never considers them: %s", some_of(links))


def _examples(model: Model, pairs: Pairs, coreferent: Mask, keep_words: bool) -> Examples:
    """In no order, which would tell the order of the words."""
    learner = model.config.learner
    rows = np.arange(len(pairs)) if pairs.probability is None or model.reader else _voting_rows(model, pairs)
    rows = np.random.default_rng(0).permutation(rows)
    instances = Instances(instance_columns(pairs, learner), pair_labels(coreferent))[rows]
    # Format 1's default has this feature, from which the text could be put together.
    if "placement" in learner.features:
        place = learner.features.index("placement")
        instances.columns[place] = instances.columns[place].map(lambda _: "_")
    examples = with_origin(instances, pairs[rows], learner.words, learned=True)
    if keep_words or not learner.words or model.memory is None:
        return examples
    return without_rare_words(examples, model.memory, learner.features, pairs[rows])


def _voting_rows(model: Model, pairs: Pairs) -> Array:
    """Some of each document's pairs that would get a vote.

    With the coreferent ones among the rest, all unlikely pairs would win votes. And their scores are from before any
    trees were added, so too many of them would undo those trees' work.
    """
    trained = np.count_nonzero(model.memory.origin["learned"].equals("")) if model.memory else 0
    most = math.ceil(_SHARE_OF_THE_MEMORY * trained)
    likely = np.flatnonzero(np.asarray(pairs.learned["pair_score"]) >= 100 * model.config.helper.vote_above)
    by_document = np.split(likely, run_starts(pairs.mentions.document[pairs.anaphor[likely]])[1:])
    return np.concatenate([np.random.default_rng(0).permutation(rows)[:most] for rows in by_document])


def _without(model: Model, fingerprints: Collection[str]) -> Model:
    def rest(examples: Examples) -> Examples:
        gone = examples.origin["learned"].test(fingerprints.__contains__)
        return select(examples, np.flatnonzero(~gone)) if gone.any() else examples

    corrections = {name: rest(examples) for name, examples in model.corrections.items()}
    return replace(
        model,
        memory=model.memory and rest(model.memory),
        corrections={name: examples for name, examples in corrections.items() if len(examples.instances)},
        learned=[document for document in model.learned if document.fingerprint not in fingerprints],
        sentences={key: sentences for key, sentences in model.sentences.items() if key not in fingerprints},
    )


def _adapted(model: Model, languages: Collection[str]) -> Model:
    """With what carries over to other documents fitted afresh for these languages."""
    adapters = {code: adapter for code, adapter in model.adapters.items() if code not in languages}
    adjustments = {code: adjustment for code, adjustment in model.adjustments.items() if code not in languages}
    for code in languages:
        documents = [document for document in model.learned if document.language == code]
        if adapter := fit_adapter([document.lessons for document in documents if document.lessons]):
            adapters[code] = adapter
        if adjustment := fit_adjustment([d.reader_lessons for d in documents if d.reader_lessons]):
            adjustments[code] = adjustment
    return replace(model, adapters=dict(sorted(adapters.items())), adjustments=dict(sorted(adjustments.items())))
