"""From the input, and from what an earlier sitting saved, to the documents of a session."""

import hashlib
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import STANDARD_STREAM
from ubiu_proj.base.overwriting import replaceable
from ubiu_proj.formats import conllu, format_of_name, input_files, parse_document, split_documents
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import Language
from ubiu_proj.output.layout import with_spacing
from ubiu_proj.parsing.inputs import parsed_documents
from ubiu_proj.text.document import Document

#: The comment by which a plain text is known again without being parsed.
_SOURCE = "source_digest"


def open_documents(
    input: str, output: str, language: Language, parser: str | None
) -> tuple[list[Document], list[Document]]:
    """The documents that `output` holds, and those of the input that it does not hold yet."""
    if output == STANDARD_STREAM or format_of_name(output) not in (None, "conllu") or Path(output).is_dir():
        raise UsageError("the editor saves one CoNLL-U file; give -o a name that ends in .conllu")
    saved = _saved(output) if Path(output).exists() else []
    is_own = any(document.sentences[0].comment("checked") is not None for document in saved)
    with replaceable(output) if is_own else nullcontext():
        raws = [raw for file in input_files(input, plain_text=True) for raw in split_documents(file)]
    known = {key for own in saved for key in (own.sentences[0].comment(_SOURCE), own.fingerprint())}
    fresh = [raw for raw in raws if _key(raw) not in known] if saved else raws
    if saved and len(fresh) == len(raws):
        raise UsageError(
            f"{output} holds other documents than {input}, and would be lost; give -o another name, "
            f"or give {output} as the input to go on with it"
        )
    parsed = zip(fresh, parsed_documents(fresh, language, parser), strict=True)
    new = [_prepared(raw, document) for raw, document in parsed if len(document)]
    if not saved and not new:
        raise UbiuError(f"{input}: no documents found; the input is empty")
    return saved, new


def _saved(output: str) -> list[Document]:
    with replaceable(output):
        raws = list(split_documents(output))
    if any(raw.format != "conllu" for raw in raws):
        raise UsageError(f"{output} is not CoNLL-U, and would be lost; give -o another name")
    return list(map(parse_document, raws))


def _key(raw: RawDocument) -> str:
    if raw.format == "text":
        return hashlib.sha256(" ".join(raw.text.split()).encode()).hexdigest()[:16]
    return parse_document(raw).fingerprint()


def _prepared(raw: RawDocument, document: Document) -> Document:
    """With all that must be saved for the next sitting to look the same."""
    comments = document.sentences[0].comments
    if document.sentences[0].comment("newdoc") is None:
        comments.insert(0, f"# newdoc id = {'_'.join(document.name.split())}")
    if raw.format != "text":
        return document
    comments.insert(1, f"# {_SOURCE} = {_key(raw)}")
    return with_spacing(document)


def as_saved(document: Document, number: int) -> Document:
    """What CoNLL-U keeps of a document, which is what the user must see. Its entities all have ids."""
    raw = RawDocument("conllu", document.source, 1, conllu.write(document, number + 1))
    return replace(parse_document(raw), name=document.name)
