"""From the input, and from what an earlier sitting saved, to the sheets of a session."""

import hashlib
import logging
from contextlib import nullcontext
from dataclasses import replace
from itertools import count
from os.path import getmtime
from pathlib import Path
from typing import NamedTuple

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import STANDARD_STREAM
from ubiu_proj.base.overwriting import replaceable
from ubiu_proj.formats import conllu, format_of_name, parse_document, raw_documents, split_documents
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import Language
from ubiu_proj.parsing.restoring import fill_deps
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.text.document import Document
from ubiu_proj.text.layout import with_spacing
from ubiu_proj.text.passage import EMPTY
from ubiu_proj.web.carrying import Revision
from ubiu_proj.web.draft import read_draft
from ubiu_proj.web.sheet import Sheet
from ubiu_proj.web.verbatim import Verbatim

log = logging.getLogger(__name__)
#: The comment by which a plain text is known again without being parsed.
_SOURCE = "source_digest"
#: From this `Revision.likeness`, a document is a revision of a saved one of its name.
_REVISED = 0.6


class Sources(NamedTuple):
    input: str
    output: str
    given: list[RawDocument]
    #: What the output holds already.
    saved: list[RawDocument]


def read_sources(input: str, output: str) -> Sources:
    if output == STANDARD_STREAM or format_of_name(output) not in (None, "conllu") or Path(output).is_dir():
        raise UsageError("the editor saves one CoNLL-U file; give -o a name that ends in .conllu")
    with replaceable(output):
        saved = list(split_documents(output, use="editing")) if Path(output).exists() else []
    if any(raw.format != "conllu" for raw in saved):
        raise UsageError(f"{output} is not CoNLL-U, and would be lost; give -o another name")
    with replaceable(output) if any("\n# checked = " in raw.text for raw in saved) else nullcontext():
        return Sources(input, output, raw_documents(input, use="editing"), saved)


def open_sheets(sources: Sources, resolver: Resolver) -> tuple[list[Sheet], list[Sheet]]:
    """All sheets, and those among them whose words the output does not hold yet."""
    (input, output, raws, saved), language = sources, resolver.language
    sheets = [Sheet(read_draft(parse_document(raw)), n, language, Verbatim(raw)) for n, raw in enumerate(saved)]
    fresh, orphans = _unmatched(raws, sheets)
    is_related, names = len(orphans) < len(sheets) or not sheets, {sheet.base.name for sheet in sheets}
    new = []
    for raw, parsed in zip(fresh, resolver.parsed(fresh), strict=True):
        if not len(parsed):
            continue
        name = _name(parsed, Path(input))
        if earlier := _earlier_version(parsed, name, orphans):
            is_related = True
            orphans.remove(earlier)
            if raw.format != "text" and Path(raw.source).is_file() and getmtime(raw.source) < getmtime(output):
                log.warning("%s has other words in '%s' than %s, which is newer and counts.", input, name, output)
                continue
            document = as_saved(_prepared(raw, parsed, earlier.base.name), earlier.number)
            sheets[earlier.number] = sheet = _revised(earlier, document, Verbatim(raw), language)
        else:
            name = name if conllu.newdoc_id(parsed) else _unused(name, names)
            names.add(name)
            document = as_saved(_prepared(raw, parsed, name), len(sheets))
            sheet = Sheet(read_draft(document), len(sheets), language, Verbatim(raw))
            sheets.append(sheet)
        new.append(sheet)
    if not is_related:
        raise UsageError(
            f"{output} holds other documents than {input}, and would be lost; give -o another name, "
            f"or give {output} as the input to go on with it"
        )
    if not sheets:
        raise UbiuError(f"{input}: no documents found; the input is empty")
    return sheets, new


def _unmatched(raws: list[RawDocument], sheets: list[Sheet]) -> tuple[list[RawDocument], list[Sheet]]:
    """The input's documents that were not saved, and the saved ones that the input does not have."""
    if not sheets:
        return raws, []
    given, saved = list(map(_key, raws)), {key for sheet in sheets for key in _keys(sheet)}
    fresh = [raw for raw, key in zip(raws, given, strict=True) if key not in saved]
    return fresh, [sheet for sheet in sheets if _keys(sheet).isdisjoint(given)]


def _key(raw: RawDocument) -> str:
    if raw.format == "text":
        return hashlib.sha256(" ".join(raw.text.split()).encode()).hexdigest()[:16]
    return parse_document(raw).fingerprint()


def _keys(sheet: Sheet) -> set[str | None]:
    return {sheet.base.sentences[0].comment(_SOURCE), sheet.base.fingerprint()}


def _name(document: Document, input: Path) -> str:
    """A document without an id is named by its path below the input folder."""
    folder = Path(document.source).parent
    folders = folder.relative_to(input).parts if folder.is_relative_to(input) else ()
    return conllu.newdoc_id(document) or "_".join("/".join([*folders, document.name]).split())


def _unused(name: str, names: set[str]) -> str:
    return next(free for number in count(1) if (free := name if number == 1 else f"{name}-{number}") not in names)


def _earlier_version(document: Document, name: str, orphans: list[Sheet]) -> Sheet | None:
    """Among the saved documents that the input no longer has. Its file may have moved to another folder."""
    stem = name.rpartition("/")[2]
    namesakes = [s for s in orphans if stem in ((saved := s.base.name.rpartition("/")[2]), saved.rpartition("-")[0])]
    alike = [(Revision(sheet.base, document).likeness, sheet.base.name == name, sheet) for sheet in namesakes]
    likeness, _, sheet = max(alike, key=lambda scored: scored[:2], default=(0, False, None))
    return sheet if likeness >= _REVISED else None


def _revised(earlier: Sheet, document: Document, verbatim: Verbatim, language: Language) -> Sheet:
    before, draft = earlier.draft, read_draft(document)
    if not before.is_the_models:
        draft = Revision(before.base, draft.base).carry(before)
        unticked = ", and it is no longer marked as checked" * (before.checked and not draft.checked)
        counts = len(draft.marks), len(before.marks)
        log.warning("%s has changed: %d of its %d mentions are carried over%s.", document.source, *counts, unticked)
    return Sheet(draft, earlier.number, language, verbatim)


def _prepared(raw: RawDocument, document: Document, name: str) -> Document:
    """With all that must be saved for the next sitting to look the same."""
    comments, document.name = document.sentences[0].comments, name
    if not conllu.newdoc_id(document):
        comments[:] = [f"# newdoc id = {name}", *(comment for comment in comments if comment.strip("# ") != "newdoc")]
    if raw.format != "text":
        return document
    comments.insert(1, f"# {_SOURCE} = {_key(raw)}")
    if EMPTY in document.deps:  # the user may add a zero
        fill_deps(document, {})
    return with_spacing(document)


def as_saved(document: Document, number: int) -> Document:
    """What CoNLL-U keeps of a document, which is what the user must see. Its entities all have ids."""
    raw = RawDocument("conllu", document.source, 1, conllu.write(document, number + 1), use="editing")
    return replace(parse_document(raw), name=document.name, reading=document.reading)
