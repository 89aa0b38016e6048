"""Hiding what is no prose: Markdown's marks, code, HTML, addresses. The text keeps its length, and so its offsets."""

import html
import re
import unicodedata

from ubiu_proj.parsing.fillers import BREAK, CODE, GONE, TAIL
from ubiu_proj.parsing.html_marks import hide_html
from ubiu_proj.parsing.markdown_marks import without_markdown

# A terminal's colour code, or a control character.
_UNPRINTED = re.compile("\x1b\\[[0-9;]{0,30}[mK]|[\0-\x08\x0e-\x1f\x7f\ufeff\u200b\u2060]")
_DECOMPOSED = re.compile("\\w[\u0300-\u036f]{1,8}")
_ADDRESS = re.compile(
    r"""\b(?:(?:https?|ftp|file)://|www\.|mailto:)[^\s<>\2]*[^\s<>\0-\2.,;:!?)\]"'’”»*_]"""
    r"|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+"
)
# A note's number or star, a soft hyphen, or a mark of italics whose other end is in another paragraph.
_SILENT = re.compile(
    r"\[(?:\^[\w-]{1,20}|\d{1,3})\]|\xad|(?<![\w*\0])[*_]{1,3}(?=[^\s*_])|(?<=[^\s*_])[*_]{1,3}(?![\w*])"
)
_ENTITY = re.compile(r"&(?:\w{2,8}|#x?[0-9a-fA-F]{1,6});")
_RUN = re.compile(r"([^\w\s\0-\2]|_)\1{8,}")
_GUTENBERG = r"OF TH(?:E|IS) PROJECT GUTENBERG [^*]{0,300}\*\*\*"
#: The older books begin after the licence's "small print", and end with a line that has no stars.
_BOOK_START = re.compile(rf"\*\*\* ?START {_GUTENBERG}|\*END[* ]THE SMALL PRINT!.*")
_BOOK_END = re.compile(rf"\*\*\* ?END {_GUTENBERG}|\n\W{{0,9}}(?i:End of (?:the |this )?Project Gutenberg)")
_SETTING = re.compile(r"""["']?[\w-]+["']? *[:=]""")


def mask(text: str) -> str:
    """`text` with its markup overwritten, and "\\n" as the only line end."""
    text = text.replace("\r\n", " \n").replace("\r", "\n").replace("\xad\n", "-\n").replace("\xad \n", "- \n")
    text = _UNPRINTED.sub(lambda found: GONE * len(found[0]) if len(found[0]) > 1 else " ", text)
    text = _DECOMPOSED.sub(lambda found: _instead(found, unicodedata.normalize("NFC", found[0])), text)
    start, end = _body(text)
    text = BREAK * start + _without_marks(text[start:end]) + BREAK * (len(text) - end)
    text = _ADDRESS.sub(lambda found: " " * len(found[0]), text)
    text = _SILENT.sub(lambda found: GONE * len(found[0]), text)
    text = _ENTITY.sub(lambda found: _instead(found, html.unescape(found[0])), text)
    return _RUN.sub(lambda found: _instead(found, found[1] * 3), text)


def prose_of(text: str) -> str:
    """The words alone, which tell the language as front matter and code do not."""
    return " ".join(mask(text).replace(CODE, " ").replace(BREAK, " ").replace(GONE, "").replace(TAIL, "").split())


def _instead(found: re.Match[str], text: str) -> str:
    return text.ljust(len(found[0]), TAIL) if len(text) <= len(found[0]) else found[0]


def _body(text: str) -> tuple[int, int]:
    """All but the front matter, or Project Gutenberg's header and licence. The text may hold several books."""
    ends = [found.start() for found in _BOOK_END.finditer(text)]
    if starts := [found.end() for found in _BOOK_START.finditer(text, 0, max(ends, default=0))]:
        return starts[0], min(end for end in ends if end >= starts[-1])
    return _front_matter_length(text), len(text)


def _front_matter_length(text: str) -> int:
    """YAML between lines of `---`, or TOML between lines of `+++`, at the very start."""
    if not text.lstrip().startswith(("---", "+++")):
        return 0
    lines = text.split("\n")
    fence, *others = (line.strip() for line in lines if line.strip())
    first_setting = next((line for line in others if not line.startswith("#")), "")
    fences = [number for number, line in enumerate(lines) if line.strip() == fence or line.rstrip() == "..."]
    return len("\n".join(lines[: fences[1] + 1])) if len(fences) > 1 and _SETTING.match(first_setting) else 0


def _without_marks(text: str) -> str:
    masked, html_spans = without_markdown(text)
    if not html_spans:
        return masked
    characters = list(masked)
    hide_html(characters, html_spans)
    return "".join(characters)
