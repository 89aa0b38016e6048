"""project."""

import json
from typing import TYPE_CHECKING

import click

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import document_name
from ubiu_proj.base.parallel import Workers
from ubiu_proj.cli import options

if TYPE_CHECKING:
    from ubiu_proj.configuration.settings import Config
    from ubiu_proj.projection.projector import Plan
    from ubiu_proj.text.document import Document


def _read(input: str, plan: "Plan") -> "list[Document]":
    """Setting 1 uses no tools. Setting 2 parses what has no parse, unless the mentions are given and no model runs."""
    from ubiu_proj.formats import raw_documents, read_corpus
    from ubiu_proj.parsing.inputs import opened
    from ubiu_proj.parsing.tokenising import tokenised
    from ubiu_proj.resolve.parsers import choose_parsing
    from ubiu_proj.text.document import Document

    if plan.from_english:
        documents = read_corpus([input])
        if not any(len(entity.mentions) > 1 for document in documents for entity in document.entities):
            raise UbiuError(f"{input}: there are no chains to carry across; --from-english takes annotated English")
        return documents
    parsing = choose_parsing(plan.parser, plan.language, plan.model, plan.device)
    sources = list(map(opened, raw_documents(input)))
    for number, raw in enumerate(sources):
        if isinstance(raw, Document):
            continue
        name = raw.name or document_name(raw.source)
        if plan.setting == 1:
            sources[number] = tokenised(raw.text, name, raw.source, by_line=not plan.translator)
        elif plan.translation or plan.english_chains:
            sources[number] = parsing.parser().lines(list(filter(str.strip, raw.text.splitlines())), name)
    if plan.setting == 1 or (plan.gold_mentions and not plan.model and not plan.parser):
        return [source for source in sources if isinstance(source, Document)]
    return [document for document in parsing.documents(sources) if len(document)]


@click.command()
@click.argument("input")
@click.option("--lang", metavar="L", required=True, help=options.LANGUAGE)
@click.option(
    "--setting", type=click.IntRange(1, 2), default=2, help="1: no tools for the language. 2 (default): a parse."
)
@options.config
@click.option("-m", "--model", metavar="MODEL", help="What weighs the language's own side; by default accurate.")
@click.option(
    "--from-english", is_flag=True, help="INPUT is annotated English: translate it and carry its chains over."
)
@click.option("--translator", metavar="T", help="apertium[:MODE], hf[:NAME or FOLDER] or command:COMMAND.")
@click.option("--translation", metavar="FILE", help="The translation, one line a sentence.")
@click.option("--english-chains", metavar="FILE", help="The English with another tool's chains, sentence by sentence.")
@click.option("--aligner", metavar="A", help="embedding[:MODEL], statistical or pharaoh:FILE.")
@click.option("--dictionary", metavar="FILE", help="Word pairs for the statistical aligner: source, tab, English.")
@click.option("--parallel", metavar="FILE", help="More sentence pairs for it, in the same form.")
@click.option("--save-english", metavar="FILE", help="Also write the resolved English, for another tool or to look at.")
@options.gold_mentions
@options.parser
@options.device
@options.workers
@options.output("The annotated corpus.", required=True)
@options.as_json
def project(
    input: str,
    lang: str,
    setting: int,
    config: "Config",
    model: str | None,
    from_english: bool,
    translator: str | None,
    translation: str | None,
    english_chains: str | None,
    aligner: str | None,
    dictionary: str | None,
    parallel: str | None,
    save_english: str | None,
    gold_mentions: bool,
    parser: str | None,
    device: str | None,
    workers: Workers,
    output: str,
    as_json: bool,
) -> None:
    """Annotate text of a language that has no labels. 'ubiu train' takes the result.

    A multilingual model labels it, with the chains of an English translation as further evidence if you give one.
    With --config rahman_ng2012, or --setting 1, the English alone decides, as in the paper.
    """
    from tabulate import tabulate

    from ubiu_proj.base.files import STANDARD_STREAM
    from ubiu_proj.formats import WRITERS, format_of_name, write_documents
    from ubiu_proj.language.module import load_language
    from ubiu_proj.projection import projector
    from ubiu_proj.projection.alignment import choose_aligner
    from ubiu_proj.projection.translation import choose_translator
    from ubiu_proj.store.bundled import ACCURATE, model_path
    from ubiu_proj.store.model_file import load_model

    if sum(map(bool, (translator, translation, english_chains))) > 1:
        raise UsageError("give only one of --translator, --translation and --english-chains")
    if gold_mentions and setting == 1:
        raise UsageError("--gold-mentions belongs to --setting 2")
    if from_english and (gold_mentions or english_chains):
        raise UsageError(
            "with --from-english the chains come from INPUT; leave out --gold-mentions and --english-chains"
        )
    language = load_language(lang, quietly=config.name == "default")
    native = None
    if setting == 2 and config.projection.combine:
        native = load_model(model_path(model or ACCURATE, lang))
    elif model:
        raise UsageError("the paper's settings use no model of the language; leave out -m")
    # A model gains nothing from a translation that nobody asked for; see docs/projection.md.
    wants_english = any((not native, from_english, translator, save_english, aligner, dictionary, parallel))
    translates = wants_english and not (translation or english_chains)
    plan = projector.Plan(
        language,
        config,
        setting,
        choose_aligner(aligner, dictionary, parallel, native.reader if native else None),
        native,
        choose_translator(translator, language, from_english) if translates else None,
        translation,
        english_chains,
        gold_mentions,
        pretokenised=(aligner or "").startswith("pharaoh"),
        parser=parser,
        device=device,
        from_english=from_english,
    )
    result = projector.project(_read(input, plan), plan, workers)
    for path, documents in ((output, result.documents), (save_english, result.english)):
        if path:
            named = format_of_name(path) or ""
            write_documents(documents, path, named if named in WRITERS else "conllu")
    report = json.dumps(result.report) if as_json else tabulate(result.report.items(), tablefmt="plain", intfmt=",")
    click.echo(report, err=output == STANDARD_STREAM)


COMMANDS = [project]
