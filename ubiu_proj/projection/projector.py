"""Projection from end to end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from msgspec import structs

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.parallel import Workers
from ubiu_proj.base.progress import progress
from ubiu_proj.configuration.settings import Config
from ubiu_proj.formats import conllu, format_of_name, read_corpus
from ubiu_proj.language.module import GENERIC, Language
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.mentions.labelling import PROJECTED, with_heading
from ubiu_proj.mentions.spans import spanned_mentions
from ubiu_proj.parsing.given_words import from_tokens
from ubiu_proj.parsing.tokenising import tokenised
from ubiu_proj.projection.alignment import Aligner, Statistical, one_line_each
from ubiu_proj.projection.combining import Unannotated, combine
from ubiu_proj.projection.mapping import REPORT, Bitext, carry_back, map_mentions, project_chains
from ubiu_proj.projection.translation import Apertium, Translator, translate
from ubiu_proj.resolve.loading import Resolvers
from ubiu_proj.resolve.parsers import choose_parsing
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.bundled import ACCURATE, FAST
from ubiu_proj.store.model import Model
from ubiu_proj.text.batch import Batch, batches
from ubiu_proj.text.document import Document, Entity, Mention, spans_only
from ubiu_proj.text.passage import EMPTY

#: So that a gold document outweighs a projected one, and the model can tell their habits apart.
_HEADING = (f"# scheme = {PROJECTED}", "# label_weight = 0.3")


@dataclass
class Plan:
    language: Language
    config: Config
    setting: int
    aligner: Aligner
    #: What weighs the language's own side. The papers' settings have none.
    model: Model | None = None
    #: Where the other side comes from: a translator, a file of lines, or another tool's resolved English.
    translator: Translator | None = None
    translation: str | None = None
    english_chains: str | None = None
    gold_mentions: bool = False
    #: Split the translation at spaces alone, as ready alignments count it.
    pretokenised: bool = False
    parser: str | None = None
    device: str | None = None
    #: The input is annotated English, and the translation is what gets chains.
    from_english: bool = False

    @property
    def translates(self) -> bool:
        return bool(self.translator or self.translation or self.english_chains)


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
    native: Resolver | None


def project(documents: Sequence[Document], plan: Plan, workers: Workers) -> Projected:
    resolves_english = plan.translates and not (plan.english_chains or plan.from_english)
    tools = _Tools(
        replace(plan, aligner=Statistical(), model=None),
        _english_resolver(plan) if resolves_english else None,
        Resolver(plan.model, plan.language, force=True, device=plan.device) if plan.model else None,
    )
    bitexts = _bitexts(documents, plan, tools, workers)
    waiting = iter(bitexts)
    tasks = [list(islice(waiting, len(batch))) for batch in batches(bitext.source for bitext in bitexts)]
    report = Counter(dict.fromkeys(REPORT[plan.setting] if plan.translates else (), 0))
    result = Projected([], [bitext.english for bitext in bitexts], report)
    for projected, counts in progress(workers.map(_carry, tools, tasks), "projecting", len(tasks), "batch"):
        result.documents += (with_heading(d, *_HEADING) if plan.model else d for d in projected)
        report.update(counts)
    chains = [len(entity.mentions) for d in result.documents for entity in d.entities if len(entity.mentions) > 1]
    report.update({"chains written": len(chains), "mentions in them": sum(chains)})
    return result


def _bitexts(documents: Sequence[Document], plan: Plan, tools: _Tools, workers: Workers) -> list[Bitext]:
    """Any chains on the language's own side are hidden."""
    if plan.from_english:
        english, sources = list(documents), _other_side(documents, tools, workers)
    else:
        sources = [spans_only(d) if plan.gold_mentions else d.with_entities([]) for d in documents]
        if not plan.translates:
            return [Bitext(source, Document(source.name)) for source in sources]
        given = plan.english_chains
        english = _parallel_documents(sources, given) if given else _other_side(sources, tools, workers)
    links = iter(_aligner(sources, plan, workers).align(sources, english))
    return [Bitext.of(s, e, list(islice(links, len(s.sentences)))) for s, e in zip(sources, english, strict=True)]


def _english_resolver(plan: Plan) -> Resolver:
    """A reader that has not been taught another language is as good for English."""
    reader = plan.model and plan.model.reader
    bundled = ACCURATE if reader else FAST
    model = plan.model if reader and not reader.schemes else bundled
    return Resolvers(model, "en", force=True, device=plan.device).for_input(None)


def _aligner(sources: Sequence[Document], plan: Plan, workers: Workers) -> Aligner:
    """Apertium is quick enough to translate each word alone, which gives even a small corpus a dictionary."""
    if not (isinstance(plan.aligner, Statistical) and isinstance(plan.translator, Apertium)) or plan.from_english:
        return plan.aligner
    words = [word for word in dict.fromkeys(form.lower() for d in sources for form in d.form) if word.isalpha()]
    entries = zip(words, translate(plan.translator, words, workers), strict=True)
    return replace(plan.aligner, dictionary=[*plan.aligner.dictionary, *(([w], e.split()[-1:]) for w, e in entries)])


def _parallel_documents(documents: Sequence[Document], path: str) -> list[Document]:
    others = read_corpus([path])
    if len(others) != len(documents):
        raise UbiuError(f"{path}: there are {len(others)} documents, and the input has {len(documents)}")
    for ours, theirs in zip(documents, others, strict=True):
        if len(ours.sentences) != len(theirs.sentences):
            raise UbiuError(
                f"{path}:{theirs.sentences[0].line}: '{theirs.name}' has {len(theirs.sentences)} sentences, and its "
                f"source '{ours.name}' has {len(ours.sentences)}; keep one translated sentence for each"
            )
    return others


def _other_side(documents: Sequence[Document], tools: _Tools, workers: Workers) -> list[Document]:
    """The parsed translation. An English one is resolved too."""
    plan = tools.plan
    if plan.from_english and plan.translation and format_of_name(plan.translation) == "conllu":
        return [document.with_entities([]) for document in _parallel_documents(documents, plan.translation)]
    sentences = [conllu.sentence_text(d, sentence) for d in documents for sentence in d.sentences]
    if plan.translator:
        lines = iter(translate(plan.translator, sentences, workers))
    else:
        ids = [d.sentence_id(number) for d in documents for number in range(len(d.sentences))]
        lines = iter(one_line_each(plan.translation or "", len(sentences), ids))
    tasks = [[(d, list(islice(lines, len(d.sentences)))) for d in batch] for batch in batches(documents)]
    read = progress(workers.map(_read_translation, tools, tasks), "reading the translation", len(tasks), "batch")
    return [document for batch in read for document in batch]


def _read_translation(tools: _Tools, batch: list[tuple[Document, list[str]]]) -> list[Document]:
    plan, documents = tools.plan, []
    batch = [(original, [line or EMPTY for line in lines]) for original, lines in batch]
    if plan.from_english and plan.setting == 1:
        return [tokenised("\n".join(lines), source.name, source.source, by_line=True) for source, lines in batch]
    if tools.english:
        parsing = tools.english.parsing
    else:
        parsing = choose_parsing(plan.parser, plan.language, plan.model, plan.device)
    for original, lines in batch:
        if plan.pretokenised:
            (document,) = parsing.documents([from_tokens([line.split() for line in lines], [None] * len(lines))])
        else:
            document = parsing.parser().lines(lines, original.name)
        for sentence, given in zip(document.sentences, original.sentences, strict=True):
            sentence.comments = [c for c in given.comments if c.startswith(("# speaker", "# addressee", "# newpar"))]
        documents.append(replace(document, name=original.name, source=original.name))
    return tools.english.run(documents).chains.documents if tools.english else documents


def _carry(tools: _Tools, bitexts: list[Bitext]) -> tuple[list[Document], Counter[str]]:
    """The source documents with their new chains, and the counts for the report."""
    plan, model, report = tools.plan, tools.native, Counter[str]()
    if plan.setting == 1:
        return [project_chains(bitext, report) for bitext in bitexts], report
    if not model:
        return _by_english_alone(tools, bitexts, report), report
    if not plan.translates and (model.model.reader or _knows_scheme(model)):
        return _by_model_alone(model, [bitext.source for bitext in bitexts], plan.gold_mentions), report
    settings = plan.config.projection
    if plan.from_english:
        settings = structs.replace(settings, english_weight=settings.gold_weight, pronoun_weight=settings.gold_weight)
    return combine(bitexts, model, settings, plan.gold_mentions, report), report


def _by_model_alone(resolver: Resolver, sources: list[Document], gold_mentions: bool) -> list[Document]:
    analysis = resolver.analyse(sources, gold_mentions, None if _knows_scheme(resolver) else Unannotated())
    return resolver.link(sources, analysis, resolver.memory.vote(analysis.pairs)).chains.documents


def _by_english_alone(tools: _Tools, bitexts: list[Bitext], report: Counter[str]) -> list[Document]:
    """The paper's Setting 2."""
    sources, resolved = [bitext.source for bitext in bitexts], [bitext.english for bitext in bitexts]
    mentions = _source_mentions(sources, tools.plan)
    mapped = [map_mentions(bitext, found, report) for bitext, found in zip(bitexts, mentions, strict=True)]
    if tools.english:  # another tool's chains cannot be asked for again; they just lose their unmapped mentions
        kept = [e.with_entities([Entity([m]) for m in found if m]) for e, found in zip(resolved, mapped, strict=True)]
        resolved = tools.english.run(kept, given_mentions=True).chains.documents
    return list(map(carry_back, sources, mentions, mapped, resolved))


def _knows_scheme(resolver: Resolver) -> bool:
    """A model that has seen true labels of the language needs no advice from its module."""
    neural = resolver.model.reader or resolver.model.networks
    return bool(neural and resolver.language.code in {*neural.schemes} - {GENERIC})


def _source_mentions(documents: list[Document], plan: Plan) -> list[list[Mention]]:
    if plan.gold_mentions:
        return [list(document.mentions()) for document in documents]
    batch = Batch(documents, [plan.language] * len(documents))
    heads = propose_heads(batch, "head", coordinations=False)
    mentions: list[list[Mention]] = [[] for _ in documents]
    for row, mention in spanned_mentions(heads, batch.phrases.dependency_yield[:, heads.head]).items():
        mentions[heads.document[row]].append(mention)
    return mentions
