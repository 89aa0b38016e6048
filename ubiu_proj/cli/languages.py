"""lang list, new and check."""

import json
import re
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import shipped, write_text
from ubiu_proj.cli import options

if TYPE_CHECKING:
    from ubiu_proj.evaluation.pronoun_check import Gap
    from ubiu_proj.formats.raw import RawDocument
    from ubiu_proj.text.document import Document

_NO_GAPS = "The module finds every pronoun that refers back three times or more in this text."
_DRAFTED = "\n# Drafted from the chains that the accurate tier finds in a text. Check them before you rely on them.\n"


@click.group()
def lang() -> None:
    """List, write and check language modules."""


@lang.command("list")
def list_modules() -> None:
    """Show the language modules."""
    from tabulate import tabulate

    from ubiu_proj.language.module import available_modules, load_language
    from ubiu_proj.store.bundled import UNIVERSAL, bundled_models

    rows = []
    for code in available_modules():
        language = load_language(code)
        rows.append([code, language.name, code if code in bundled_models() else UNIVERSAL, *language.spacy[:1]])
    click.echo(tabulate(rows, ["code", "language", "bundled model", "spaCy model"]))


@lang.command()
@click.argument("code")
@click.option(
    "--from", "text", metavar="TEXT", help="Draft rules for the pronouns that the generic module misses there."
)
@options.device
def new(code: str, text: str | None, device: str | None) -> None:
    """Write CODE.toml, a module to start from, into the current folder."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", code):
        raise UsageError(f"'{code}' is no language code; give letters, such as hu")
    path = Path(f"{code}.toml")
    if path.exists():
        raise UbiuError(f"{path} exists already; move it away first")
    module = (shipped("language") / "template.toml").read_text("utf-8").replace("{code}", code)
    if text:
        import tomli_w

        from ubiu_proj.evaluation.pronoun_check import drafted_rules
        from ubiu_proj.language.module import GENERIC

        gaps = _gaps(_sources(text), GENERIC, None, device)
        module += _DRAFTED + tomli_w.dumps(drafted_rules(gaps))
        click.echo(f"Drafted rules for {len(gaps)} words.")
    write_text(path, module)
    click.echo(f"Wrote {path}. Next: ubiu lang check {path} {text or 'TEXT'}")


def _sources(path: str, columns: str = "gold") -> "list[RawDocument | Document]":
    from ubiu_proj.formats import raw_documents
    from ubiu_proj.parsing.inputs import opened, split_file

    return list(map(opened, raw_documents(split_file(path, "train") or path, columns)))


def _gaps(sources: "list[RawDocument | Document]", lang: str, parser: str | None, device: str | None) -> "list[Gap]":
    from ubiu_proj.evaluation.pronoun_check import pronoun_gaps
    from ubiu_proj.resolve.loading import Resolvers
    from ubiu_proj.store.bundled import ACCURATE

    resolver = Resolvers(ACCURATE, lang, force=True, parser=parser, device=device).for_input(None)
    return pronoun_gaps(resolver.language, list(resolver.resolve(resolver.parsed(sources))))


@lang.command()
@click.argument("language", metavar="L")
@click.argument("data")
@click.option("--top", type=click.IntRange(0), default=12, show_default=True, help="How many patterns to list.")
@options.parser
@options.device
@options.columns
@options.as_json
def check(
    language: str, data: str, top: int, parser: str | None, device: str | None, columns: str, as_json: bool
) -> None:
    """Compare the heads that a module finds with a corpus's mentions. Without labels, list the pronouns it misses."""
    from tabulate import tabulate

    from ubiu_proj.evaluation.module_check import check_language
    from ubiu_proj.language.module import load_language
    from ubiu_proj.output.terminal import printable
    from ubiu_proj.resolve.parsers import choose_parsing

    sources = _sources(data, columns)
    if not any(getattr(source, "entities", None) for source in sources):
        gaps = _gaps(sources, language, parser, device)
        rows = [(gap.word, gap.count, gap.lacks, gap.example) for gap in gaps[:top]]
        table = tabulate(rows, ["word", "refers back", "the module lacks", "example"]) if gaps else _NO_GAPS
        click.echo(json.dumps({"missed": list(map(asdict, gaps))}, ensure_ascii=False) if as_json else printable(table))
        return
    module = load_language(language)
    result = check_language(module, choose_parsing(parser, module, None, device).documents(sources), top)
    if as_json:
        click.echo(json.dumps(asdict(result), ensure_ascii=False))
        return
    click.echo(tabulate(result.percentages.items(), ["", "%"], floatfmt=".1f"))
    for title, patterns in (("missed heads", result.missed), ("spurious heads", result.spurious)):
        table = tabulate(map(astuple, patterns), [title, "count", "% mentions", "example"], floatfmt=".0f")
        click.echo(f"\n{printable(table)}")


COMMANDS = [lang]
