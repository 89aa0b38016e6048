"""cast."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import STANDARD_STREAM
from ubiu_proj.base.parallel import Workers
from ubiu_proj.cli import options

if TYPE_CHECKING:
    from ubiu_proj.resolve.loading import Resolvers

log = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@options.resolvers
@click.option("--cast", "cast_file", metavar="FILE", help="Your own characters and their aliases, in TOML.")
@options.as_json
@options.output("A folder for the tables, the network and the pages. Several books get a folder each in it.")
@options.workers
def cast(
    inputs: tuple[str, ...],
    resolvers: "Resolvers",
    cast_file: str | None,
    as_json: bool,
    output: str | None,
    workers: Workers,
) -> int:
    """List the characters of books, and who says what."""
    from ubiu_proj.book.cast_file import read_cast
    from ubiu_proj.book.shelf import Reader, Shelf
    from ubiu_proj.book.tables import cast_table, check_folder, write_folder

    if output and (output == STANDARD_STREAM or Path(output).is_file()):
        raise UsageError(f"{output} is no folder; give -o the name of a folder, or print the result with --json")
    given = read_cast(cast_file) if cast_file else None
    shelf = Shelf(inputs)
    if output and shelf.is_lone:
        check_folder(Path(output))
    reader = Reader(resolvers, given)
    failures = 0
    for number, (name, book) in enumerate(shelf.read(reader, workers)):
        if isinstance(book, UbiuError):
            log.error("%s", book)
            failures += 1
            continue
        for unseen in sorted(reader.wanted() - {character.name for character in book.cast}) if not name else ():
            log.warning("%s: '%s' is not in the book; add an alias that the text uses", cast_file, unseen)
        if output:
            write_folder(book, Path(output) / name)
        if as_json:
            click.echo(json.dumps(({"book": name} if name else {}) | book.as_json(), ensure_ascii=False))
        else:
            click.echo("\n" * (number > 0) + cast_table(book))
    return int(failures > 0)


COMMANDS = [cast]
