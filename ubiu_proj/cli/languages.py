"""lang list, new and check."""

import json
import re
from dataclasses import asdict, astuple
from pathlib import Path

import click

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import shipped, write_text
from ubiu_proj.cli import options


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
def new(code: str) -> None:
    """Write CODE.toml, a module to start from, into the current folder."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", code):
        raise UsageError(f"'{code}' is no language code; give letters, such as hu")
    path = Path(f"{code}.toml")
    if path.exists():
        raise UbiuError(f"{path} exists already; move it away first")
    write_text(path, (shipped("language") / "template.toml").read_text("utf-8").replace("{code}", code))
    click.echo(f"Wrote {path}. Next: ubiu lang check {path} CORPUS")


@lang.command()
@click.argument("language", metavar="L")
@click.argument("data")
@click.option("--top", type=click.IntRange(0), default=8, show_default=True, help="How many patterns to list.")
@options.parser
@options.columns
@options.as_json
def check(language: str, data: str, top: int, parser: str | None, columns: str, as_json: bool) -> None:
    """Compare the heads that a module finds with a corpus's mentions."""
    from tabulate import tabulate

    from ubiu_proj.evaluation.module_check import check_language
    from ubiu_proj.output.terminal import printable
    from ubiu_proj.parsing.inputs import annotated_corpora
    from ubiu_proj.training.fitting import parsed_corpora

    documents, module = parsed_corpora(annotated_corpora([data], [language], columns), parser)[0]
    result = check_language(module, documents, top)
    if as_json:
        click.echo(json.dumps(asdict(result), ensure_ascii=False))
        return
    click.echo(tabulate(result.percentages.items(), ["", "%"], floatfmt=".1f"))
    for title, patterns in (("missed heads", result.missed), ("spurious heads", result.spurious)):
        table = tabulate(map(astuple, patterns), [title, "count", "% mentions", "example"], floatfmt=".0f")
        click.echo(f"\n{printable(table)}")


COMMANDS = [lang]
