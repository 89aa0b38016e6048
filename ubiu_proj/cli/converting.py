"""convert."""

import os
from itertools import chain

import click

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.cli import options


@click.command()
@click.argument("input")
@options.output("The converted file.", required=True)
@click.option("--to", type=click.Choice(options.ANNOTATED_FORMATS), help="The output's format.")
@options.columns
def convert(input: str, output: str, to: str | None, columns: str) -> None:
    """Convert between CoNLL-U, SemEval-2010, CoNLL-2012 and jsonlines."""
    from ubiu_proj.base.files import display_name
    from ubiu_proj.formats import input_files, output_format, read_documents, write_documents

    documents = (document for file in input_files(input) for document in read_documents(file, columns))
    first = next(documents, None)
    if first is None and os.path.isfile(output) and os.path.getsize(output):
        raise UbiuError(f"{display_name(input)}: no documents found, so {output} is left as it is")
    format = to or output_format(output, first.format if first else "conllu")
    if format not in options.ANNOTATED_FORMATS:
        raise UsageError(f"convert cannot write {format}; choose a format with --to, or use 'ubiu resolve'")
    write_documents(chain([first] if first else [], documents), output, format)


COMMANDS = [convert]
