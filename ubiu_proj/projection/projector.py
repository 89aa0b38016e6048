"""Projection from end to end."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.parallel import Workers
from ubiu_proj.base.progress import progress
from ubiu_proj.configuration.settings import Config
from ubiu_proj.formats import conllu, read_corpus
from ubiu_proj.language.module import Language
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.mentions.spans import spanned_mentions
from ubiu_proj.parsing.spacy_parser import reparse, tokenise_lines
from ubiu_proj.projection.alignment import Aligner, Statistical, one_line_each
from ubiu_proj.projection.combining import combine
from ubiu_proj.projection.mapping import REPORT, Bitext, carry_back, map_mentions, project_chains
from ubiu_proj.projection.translation import Apertium, Translator, translate
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.bundled import TRANSFER, model_path
from ubiu_proj.store.model_file import load_model
from ubiu_proj.text.batch import Batch, batches
from ubiu_proj.text.document import Document, Entity, Mention, spans_only
from ubiu_proj.text.passage import EMPTY

log = logging.getLogger(__name__)


@dataclass
class Plan:
    language: Language
    config: Config
    setting: int
    aligner: Aligner
    #: Where the English comes from: a translator, a file of lines, or another tool's resolved documents.
    translator: Translator | None = None
    translation: str | None = None
    english_chains: str | None = None
    gold_mentions: bool = False
    #: Split the English at spaces alone, as ready alignments count it.
    pretokenised: bool = False


@dataclass
class Projected:
    documents: list[Document]
    english: list[Document]
    report: Counter[str]


@dataclass
class _Tools:
    """What each worker needs."""

    plan: Plan
    english: Resolver | None
    transfer: Resolver | None


def project(documents: Sequence[Document], plan: Plan, workers: Workers) -> Projected:
    """The documents' own chains are hidden first."""
    sources = [spans_only(document) if plan.gold_mentions else document.with_entities([]) for document in documents]
    combining = plan.setting == 2 and plan.config.projection.combine
    tools = _Tools(
        replace(plan, aligner=Statistical()),
        None if plan.english_chains else load_resolver("en", force=True),
        Resolver(load_model(model_path(TRANSFER)), plan.language, force=True) if combining else None,
    )
    english = (
        _given_chains(sources, plan.english_chains)
        if plan.english_chains
        else _resolved_english(sources, tools, workers)
    )
    links = iter(_aligner(sources, plan, workers).align(list(zip(_words(sources), _words(english), strict=True))))
    bitexts = iter(
        [Bitext.of(s, e, list(islice(links, len(s.sentences)))) for s, e in zip(sources, english, strict=True)]
    )
    tasks = [list(islice(bitexts, len(batch))) for batch in batches(sources)]
    result = Projected([], english, Counter(dict.fromkeys(REPORT[plan.setting], 0)))
    for projected, report in progress(workers.map(_carry, tools, tasks), "projecting", len(tasks), "batch"):
        result.documents += projected
        result.report.update(report)
    chains = [len(entity.mentions) for d in result.documents for entity in d.entities if len(entity.mentions) > 1]
    result.report.update({"chains written": len(chains), "mentions in them": sum(chains)})
    return result


def _words(documents: Sequence[Document]) -> Iterator[list[str]]:
    return ([d.form[node] for node in d.overt_nodes(sentence)] for d in documents for sentence in d.sentences)


def _aligner(sources: Sequence[Document], plan: Plan, workers: Workers) -> Aligner:
    """Apertium is quick enough to translate each word alone, which gives even a small corpus a dictionary."""
    if not (isinstance(plan.aligner, Statistical) and isinstance(plan.translator, Apertium)):
        return plan.aligner
    words = [word for word in dict.fromkeys(form.lower() for d in sources for form in d.form) if word.isalpha()]
    entries = zip(words, translate(plan.translator, words, workers), strict=True)
    return replace(plan.aligner, dictionary=[*plan.aligner.dictionary, *(([w], e.split()[-1:]) for w, e in entries)])


def _given_chains(sources: Sequence[Document], path: str) -> list[Document]:
    english = read_corpus([path])
    if len(english) != len(sources):
        raise UbiuError(f"{path}: there are {len(english)} English documents for {len(sources)} source documents")
    for ours, theirs in zip(sources, english, strict=True):
        if len(ours.sentences) != len(theirs.sentences):
            raise UbiuError(
                f"{path}:{theirs.sentences[0].line}: '{theirs.name}' has {len(theirs.sentences)} sentences, and its "
                f"source '{ours.name}' has {len(ours.sentences)}; keep one English sentence for each"
            )
    return english


def _resolved_english(sources: Sequence[Document], tools: _Tools, workers: Workers) -> list[Document]:
    plan = tools.plan
    sentences = [conllu.sentence_text(d, sentence) for d in sources for sentence in d.sentences]
    if plan.translator:
        lines = iter(translate(plan.translator, sentences, workers))
    else:
        ids = [d.sentence_id(number) for d in sources for number in range(len(d.sentences))]
        lines = iter(one_line_each(plan.translation or "", len(sentences), ids))
    tasks = [[(d, list(islice(lines, len(d.sentences)))) for d in batch] for batch in batches(sources)]
    resolved = progress(workers.map(_parse_and_resolve, tools, tasks), "resolving the English", len(tasks), "batch")
    return [document for batch in resolved for document in batch]


def _parse_and_resolve(tools: _Tools, batch: list[tuple[Document, list[str]]]) -> list[Document]:
    if tools.english is None:
        return []
    language, documents = tools.english.language, []
    for source, lines in batch:
        document = tokenise_lines([line or EMPTY for line in lines], source.name, language, tools.plan.pretokenised)
        for sentence, own in zip(document.sentences, source.sentences, strict=True):
            sentence.comments += [c for c in own.comments if c.startswith(("# speaker", "# addressee", "# newpar"))]
        documents.append(document)
    return tools.english.run(list(reparse(documents, language))).chains.documents


def _carry(tools: _Tools, bitexts: list[Bitext]) -> tuple[list[Document], Counter[str]]:
    plan, report = tools.plan, Counter[str]()
    if plan.setting == 1:
        return [project_chains(bitext, report) for bitext in bitexts], report
    if tools.transfer:
        return combine(bitexts, tools.transfer, plan.config.projection, plan.gold_mentions, report), report
    mentions = _source_mentions([bitext.source for bitext in bitexts], plan)
    mapped = [map_mentions(bitext, own, report) for bitext, own in zip(bitexts, mentions, strict=True)]
    resolved = [bitext.english for bitext in bitexts]
    if tools.english:  # another tool's chains cannot be asked for again; they just lose their unmapped mentions
        kept = [e.with_entities([Entity([m]) for m in own if m]) for e, own in zip(resolved, mapped, strict=True)]
        resolved = tools.english.run(kept, given_mentions=True).chains.documents
    return list(map(carry_back, (bitext.source for bitext in bitexts), mentions, mapped, resolved)), report


def _source_mentions(documents: list[Document], plan: Plan) -> list[list[Mention]]:
    if plan.gold_mentions:
        return [list(document.mentions()) for document in documents]
    batch = Batch(documents, [plan.language] * len(documents))
    heads = propose_heads(batch, "head", coordinations=False)
    mentions: list[list[Mention]] = [[] for _ in documents]
    for row, mention in spanned_mentions(heads, batch.phrases.dependency_yield[:, heads.head]).items():
        mentions[heads.document[row]].append(mention)
    return mentions
