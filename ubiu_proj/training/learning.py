"""Adding corrected documents to a model's memory, and taking them out again. Nothing is retrained."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.memory.examples import Examples, join, select, with_origin
from ubiu_proj.memory.instances import Instances
from ubiu_proj.memory.interface import instance_columns, pair_labels
from ubiu_proj.mentions.gold import GoldMentions, gold_mentions
from ubiu_proj.mentions.tables import best_rows
from ubiu_proj.resolve.corrections import NO_MENTION, context
from ubiu_proj.resolve.pipeline import Analysis
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.model import Model
from ubiu_proj.text.document import Document


def learned_documents(model: Model) -> list[str]:
    names = (
        examples.origin["document"][~examples.origin["learned"].equals("")].compact().names
        for examples in [*filter(None, [model.memory]), *model.corrections.values()]
    )
    return list(dict.fromkeys(name for own in names for name in own))


def forget(model: Model, names: Collection[str]) -> Model:
    known = learned_documents(model)
    if unknown := [name for name in names if name not in known]:
        raise UbiuError(
            f"the model has learned no document '{unknown[0]}'; it has learned {', '.join(known) or 'none'}"
        )
    return _without(model, "document", names)


def _without(model: Model, key: str, values: Collection[str]) -> Model:
    def rest(examples: Examples) -> Examples:
        gone = ~examples.origin["learned"].equals("") & examples.origin[key].test(values.__contains__)
        return select(examples, np.flatnonzero(~gone)) if gone.any() else examples

    corrections = {name: rest(examples) for name, examples in model.corrections.items()}
    corrections = {name: examples for name, examples in corrections.items() if len(examples.instances)}
    return replace(model, memory=model.memory and rest(model.memory), corrections=corrections)


def learn(resolver: Resolver, documents: Sequence[Document]) -> Model:
    """A document that was learned before is replaced. Each step sees the pipeline as the step before has left it."""
    model = _without(resolver.model, "learned", {document.fingerprint() for document in documents})
    if model.memory is None:
        raise UbiuError("an SVM has no memory to add to; train with learner.kind=memory")
    memory = model.memory
    if not any(document.entities for document in documents):
        raise UbiuError(f"{documents[0].source}: there are no mentions to learn from; give the corrected file")
    resolver = resolver.with_model(model)
    analysis = resolver.analyse(documents)
    gold = gold_mentions(analysis.heads.batch, documents)
    if model.config.markables.features:
        model = _remember(model, "heads", _corrected_heads(resolver, analysis, gold))
        analysis = resolver.with_model(model).analyse(documents)
    if analysis.first_pass_probability is not None:
        model = _remember(model, "pairs", _pruned_links(analysis, analysis.first_pass_probability, gold))
        analysis = resolver.with_model(model).analyse(documents)
    examples = with_origin(
        _instances(resolver, analysis, gold),
        analysis.heads.batch,
        analysis.pairs.heads,
        model.config.learner.words,
        True,
    )
    return replace(model, memory=join([memory, examples]))


def labelled_instances(resolver: Resolver, documents: Sequence[Document]) -> Instances:
    """The pairs that the model would classify, with the documents' own answers."""
    analysis = resolver.analyse(documents)
    return _instances(resolver, analysis, gold_mentions(analysis.heads.batch, documents))


def _instances(resolver: Resolver, analysis: Analysis, gold: GoldMentions) -> Instances:
    return Instances(
        instance_columns(analysis.pairs, resolver.model.config.learner), pair_labels(gold.coreferent(analysis.pairs))
    )


def _remember(model: Model, name: str, examples: Examples) -> Model:
    if not len(examples.instances):
        return model
    earlier = [model.corrections[name]] if name in model.corrections else []
    return replace(model, corrections={**model.corrections, name: join([*earlier, examples])})


def _corrected_heads(resolver: Resolver, analysis: Analysis, gold: GoldMentions) -> Examples:
    heads = analysis.heads
    row = gold.rows_for(heads)
    wrong = analysis.stands_alone != (row >= 0)
    true = np.flatnonzero(row >= 0)
    wrong[true] |= (resolver.spans(heads[true]) != gold.span[:, row[true]]).any(0)
    wrong[true] |= gold.chained[row[true]] & ~np.isin(true, analysis.paired_rows)
    rows = np.flatnonzero(wrong)
    head, (first, last) = heads.head[rows], gold.span[:, row[rows]]
    labels = Symbols.of(map("{}:{}".format, head - first, last - head)).where(row[rows] >= 0, NO_MENTION)
    return with_origin(Instances(context(heads[rows]), labels), heads.batch, (head, head), words=False, learned=True)


def _pruned_links(analysis: Analysis, chance: Array, gold: GoldMentions) -> Examples:
    """Each anaphor's likeliest true candidate, where that was pruned."""
    true = np.flatnonzero(gold.coreferent(analysis.candidates))
    best = true[best_rows(analysis.candidates[true], chance[true])]
    pairs = analysis.candidates[best[analysis.pruned[best]]]
    instances = Instances(context(pairs), pair_labels(np.ones(len(pairs), bool)))
    return with_origin(instances, pairs.mentions.batch, pairs.heads, words=False, learned=True)
