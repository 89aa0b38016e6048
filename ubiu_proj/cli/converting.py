"""convert."""

import os
from itertools import chain, islice

import click

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import display_name, write_text
from ubiu_proj.cli import options


@click.command()
@click.argument("input")
@options.output("The converted file. For webanno and sacr, FOLDER/ takes a file for each document.", required=True)
@click.option("--to", type=click.Choice([*options.ANNOTATED_FORMATS, "html"]), help="The output's format.")
@click.option(
    "--lang", metavar="L", default="ud", help=f"For html, to name entities and space words. {options.LANGUAGE}"
)
@options.columns
def convert(input: str, output: str, to: str | None, lang: str, columns: str) -> None:
    """Convert annotated text to another format, or to a page.

    The formats are CoNLL-U, SemEval-2010, CoNLL-2012, jsonlines, WebAnno TSV and SACR.
    """
    from ubiu_proj import formats

    documents = (document for file in formats.input_files(input) for document in formats.read_documents(file, columns))
    first = list(islice(documents, 1))
    format = to or formats.output_format(output, first[0].format if first else "conllu")
    if not first and (format == "html" or (os.path.isfile(output) and os.path.getsize(output))):
        raise UbiuError(f"{display_name(input)}: no documents found, so {output} is not written")
    if format == "html":
        from ubiu_proj.language.module import load_language
        from ubiu_proj.page.building import annotated_page

        write_text(output, annotated_page(chain(first, documents), load_language(lang)))
    elif format in formats.ONE_DOCUMENT and (output.endswith(("/", os.sep)) or os.path.isdir(output)):
        formats.write_folder(chain(first, documents), output, format)
    elif format in formats.WRITERS:
        formats.write_documents(chain(first, documents), output, format)
    else:
        raise UsageError(f"convert cannot write {format}; choose a format with --to, or use 'ubiu resolve'")


COMMANDS = [convert]
