"""One self-contained HTML page. Documents go in as JSON, and the script puts their words on the page as text."""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ubiu_proj.evaluation.scorer import Comparison
from ubiu_proj.language.module import Language
from ubiu_proj.page.content import chain_content, given_names, in_text_order, story_content, text_content
from ubiu_proj.page.differences import Differences
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.layout import Layout
from ubiu_proj.text.surface import Surface

if TYPE_CHECKING:
    from ubiu_proj.reasons.explanation import Explainer

_HERE = Path(__file__).parent
_VIEW = [_HERE / name for name in ("document.js", "text.js", "entities.js", "panel.js", "reader.js")]


def view_page(scripts: Sequence[Path], styles: Sequence[Path] = (), controls: str = "", policy: str = "") -> str:
    """The view with its `{documents}` still to fill in. The last script starts it."""
    script = '"use strict";\n' + "".join(path.read_text("utf-8") for path in (*_VIEW, *scripts))
    parts = {
        "script": script,
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": "".join(path.read_text("utf-8") for path in (_HERE / "page.css", *styles)),
        "controls": controls,
        "policy": policy,
    }
    return re.sub(r"\{(\w+)\}", lambda slot: parts.get(slot[1], slot[0]), (_HERE / "page.html").read_text("utf-8"))


def frame() -> tuple[str, str]:
    """What stands before the documents and after them."""
    before, _, after = view_page([_HERE / "page.js"]).partition("{documents}")
    return before, after


def whole_page(blocks: Iterable[str]) -> str:
    return "".join(blocks).join(frame())


def annotated_page(documents: Iterable[Document], language: Language, home: str = "") -> str:
    """The documents' own chains, with no model behind them. `home` is the address of a cast to link to."""
    return whole_page(_block(Layout(d), Surface(d, language), in_text_order(d.entities), home=home) for d in documents)


def sections(explainer: "Explainer", comparisons: Sequence[Comparison] = ()) -> Iterator[str]:
    """A block of data for each document of a resolution."""
    from ubiu_proj.page.reasons import reason_content

    chains = explainer.resolution.chains
    row_of = {id(mention): row for row, mention in chains.written.items()}
    ordered = [in_text_order(document.entities) for document in chains.documents]
    contents = reason_content(explainer, [[row_of.get(id(mention)) for mention in chain] for chain in ordered])
    for index, (mentions, reasons) in enumerate(zip(ordered, contents, strict=True)):
        layout = explainer.names.layout(index)
        more: dict[str, Any] = {"reasons": _packed(reasons)}
        if comparisons:
            more["errors"] = Differences(layout, mentions, comparisons[index]).errors()
        yield _block(layout, explainer.names.surface(index), mentions, **more)


def _block(layout: Layout, surface: Surface, mentions: Sequence[Mention], **more: Any) -> str:
    document = layout.document
    chains = chain_content(layout, surface, document.entities, mentions, given_names(document))
    text = _json(text_content(layout) | chains | story_content(layout, surface) | more).replace("<", "\\u003c")
    return f'<script type="application/json" class="document">{text}</script>\n'


def _json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _packed(data: Any) -> str:
    """Reasons repeat their phrases, and shrink to a fifth."""
    return base64.b64encode(gzip.compress(_json(data).encode(), 6, mtime=0)).decode()
