"""Teaching a model corrected documents, and taking them out again. Neither needs the corpus that it was trained on."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from ubiu_proj.base.columns import Array, rank_in_run
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.memory.examples import Examples, join, select, with_origin
from ubiu_proj.memory.instances import Instances
from ubiu_proj.memory.interface import instance_columns, pair_labels
from ubiu_proj.mentions.gold import GoldMentions, gold_mentions
from ubiu_proj.mentions.labelling import heading
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.resolve.parts import pruning_less
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.learned import LearnedDocument, key_of
from ubiu_proj.store.model import Model
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document
from ubiu_proj.training.adapting import fit_adapter, lessons_of

log = logging.getLogger(__name__)
_LISTED = 8


def learned_documents(model: Model) -> list[str]:
    stored = [*filter(None, [model.memory]), *model.corrections.values()]
    names = [
        name for own in stored for name in own.origin["document"][~own.origin["learned"].equals("")].compact().names
    ]
    return list(dict.fromkeys([*names, *(document.name for document in model.learned)]))


def forget(model: Model, names: Collection[str]) -> Model:
    known = learned_documents(model)
    if unknown := [name for name in names if name not in known]:
        raise UbiuError(
            f"the model has learned no document '{unknown[0]}'; it has learned {', '.join(known) or 'none'}"
        )
    return _adapted(_without(model, names=names), {own.language for own in model.learned if own.name in names})


def learn(resolver: Resolver, documents: Sequence[Document]) -> Model:
    """A document that was learned before is replaced. One that says `# checked = no` is left out."""
    if resolver.model.memory is None:
        raise UbiuError("an SVM has no memory to add to; train with learner.kind=memory")
    checked = _checked(documents)
    model = _without(resolver.model, fingerprints=checked)
    # The model as it was trained reads every document, so that what is stored does not depend on the order of learning.
    config = pruning_less(model.config)
    config = msgspec.structs.replace(config, helper=msgspec.structs.replace(config.helper, vote_above=0.0))
    reader = resolver.with_model(replace(model, config=config, adapters={}, corrections={}))
    examples, learned = list(filter(None, [model.memory])), list(model.learned)
    for batch in batches(checked.values()):
        pairs = reader.analyse(batch).pairs
        gold = gold_mentions(pairs.mentions.batch, batch)
        coreferent, document_of = gold.coreferent(pairs), pairs.mentions.document[pairs.anaphor]
        _report_unreachable(batch, gold, pairs, coreferent)
        for number, document in enumerate(batch):
            rows, rng = np.flatnonzero(document_of == number), np.random.default_rng(0)
            lessons = lessons_of(pairs[rows], coreferent[rows], rng)
            learned.append(
                LearnedDocument(
                    document.name, document.fingerprint(), resolver.language.code, key_of(document), lessons
                )
            )
        examples.append(_examples(model, pairs, coreferent))
    languages = {
        resolver.language.code,
        *(own.language for own in resolver.model.learned if own.fingerprint in checked),
    }
    return _adapted(replace(model, memory=join(examples), learned=learned), languages)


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
        log.info("not learned, as they are not marked as checked: %s", _some_of(unchecked))
    checked = [document for document in documents if heading(document, "checked") != "no"]
    if not any(document.entities or heading(document, "checked") for document in checked):
        raise UbiuError(f"{documents[0].source}: there are no mentions to learn from; give the corrected file")
    return {document.fingerprint(): document for document in checked}


def _some_of(items: list[str]) -> str:
    return ", ".join(items[:_LISTED]) + (f" and {len(items) - _LISTED} more" if len(items) > _LISTED else "")


def _report_unreachable(documents: Sequence[Document], gold: GoldMentions, pairs: Pairs, coreferent: Array) -> None:
    order = np.argsort(gold.entity, kind="stable")
    anaphors = order[rank_in_run(gold.entity[order]) > 0]
    missed = np.setdiff1d(anaphors, gold.rows_for(pairs.mentions)[pairs.anaphor[coreferent]])
    places = zip(missed.tolist(), gold.mentions.document[missed].tolist(), strict=True)
    if links := [f"'{documents[n].words_of(gold.originals[row])}' in {documents[n].name}" for row, n in places]:
        log.info("these links hold in their own document alone, as the model never considers them: %s", _some_of(links))


def _examples(model: Model, pairs: Pairs, coreferent: Array) -> Examples:
    """In no order, which would tell the order of the words."""
    learner = model.config.learner
    likely = (
        True
        if pairs.probability is None
        else np.asarray(pairs.learned["pair_score"]) >= 100 * model.config.helper.vote_above
    )
    rows = np.random.default_rng(0).permutation(np.flatnonzero(likely | coreferent))
    instances = Instances(instance_columns(pairs, learner), pair_labels(coreferent))[rows]
    if (
        "placement" in learner.features
    ):  # format 1's default has this feature, from which the text could be put together
        column = instances.columns[learner.features.index("placement")]
        instances.columns[learner.features.index("placement")] = column.map(lambda _: "_")
    return with_origin(instances, pairs[rows], learner.words, learned=True)


def _without(model: Model, names: Collection[str] = (), fingerprints: Collection[str] = ()) -> Model:
    def rest(examples: Examples) -> Examples:
        name, fingerprint = examples.origin["document"], examples.origin["learned"]
        gone = ~fingerprint.equals("") & (name.test(names.__contains__) | fingerprint.test(fingerprints.__contains__))
        return select(examples, np.flatnonzero(~gone)) if gone.any() else examples

    corrections = {name: rest(examples) for name, examples in model.corrections.items()}
    return replace(
        model,
        memory=model.memory and rest(model.memory),
        corrections={name: examples for name, examples in corrections.items() if len(examples.instances)},
        learned=[own for own in model.learned if own.name not in names and own.fingerprint not in fingerprints],
    )


def _adapted(model: Model, languages: Collection[str]) -> Model:
    adapters = {language: adapter for language, adapter in model.adapters.items() if language not in languages}
    for language in languages:
        if lessons := [own.lessons for own in model.learned if own.language == language and own.lessons]:
            adapters[language] = fit_adapter(lessons)
    return replace(model, adapters=dict(sorted(adapters.items())))
