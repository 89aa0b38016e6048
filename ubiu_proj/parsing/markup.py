"""Hiding what is no prose: Markdown's marks, code, HTML, addresses. The text keeps its length, and so its offsets.

Plain prose goes through the same steps, so each pattern leaves alone what a novel or a letter may hold. A Markdown
parser cannot do this: it gives no offsets within a line, and takes indented verse for code. Every pattern is anchored
or bounded, which keeps the time linear.
"""

import html
import re
import unicodedata
from collections.abc import Callable

#: Stands for nothing. The characters on its two sides are neighbours.
GONE = "\0"
#: Belongs to the character before it, as the rest of `&eacute;` does.
TAIL = "\1"
#: Ends a paragraph.
BREAK = "\2"
#: What the parser reads in place of inline code. It fits the shortest code with its backticks.
CODE = "XYZ"

# A terminal's colour code, or a control character.
_UNPRINTED = re.compile("\x1b\\[[0-9;]{0,30}[mK]|[\0-\x08\x0e-\x1f\x7f\ufeff\u200b\u2060]")
# An indented block that opens in lower case, with a call or an assignment in its first two lines.
_PLAINLY_CODE = r"\n\n(?: {4}|\t)[a-z](?:.{0,100}\n)?.{0,100}(?:\w\(| = )"
_MAY_HAVE_MARKUP = re.compile(
    r"[*_`~#<>\[|@&\\\xad]|://|www\.|^[ \t]*(?:[-+•]|\d+[.)])[ \t]|([^\w\s.])\1\1|\.{9}|" + _PLAINLY_CODE, re.M
)
_IS_MARKDOWN = re.compile(r"^(?:#{1,6} \S|```|~~~\w)|\]\((?:http|[./#])|\*\*\w|" + _PLAINLY_CODE, re.M)

_FRONT_MATTER = re.compile(r"\A ?---[ \t]*\n(?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ \t]*- |[ \t]+).*\n)*---[ \t]*$", re.M)
# Tildes with a blank line after them divide a story's scenes.
_FENCE = re.compile(
    r"^[ \t>]*(`{3,}+(?=[^`\n]*$)|~{3,}+(?=[ \t]*\n?[ \t]*\S))(?s:.*?)(?:^[ \t>]*\1[`~]*[ \t]*$|\Z)", re.M
)
_INDENTED = re.compile(r"(?<=\n\n)(?:(?: {4}|\t).*\n?)+")
_LIKE_CODE = re.compile(r"[={}$/]|\w[(_.]\w|\w\(\)| --?\w|^\s*[a-z][^.,]*$")
_RAW_HTML = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|style|pre|head)(?:\s[^<>]{0,500})?>.*?(?:</\1>|\Z)")
_TABLE = re.compile(r"^[^|\n]*+\|.*+\n[ \t|:]*+-[-|: \t]*+$(?:\n.*\|.*)*", re.M)
_RULE = re.compile(r"^(?:[ \t]*+[-=*_~#+|:]){3,}+[ \t]*$|^ {0,3}\[[^\]^\n]{1,200}\]: \S*[/.#]\S*(?: \".*\")?$", re.M)
_QUOTED = re.compile(r"^ {0,3}(?:>(?:[ \t]|$|(?=>+ )))+", re.M)
_HEADING = re.compile(r"^( {0,3}#{1,6}[ \t])(.*?)((?<![ \t])[ \t]++#++[ \t]*+)?$(\n?)", re.M)
_ITEM = re.compile(r"^[ \t]*+(?:([-*+•])|\d{1,3}[.)])[ \t]+(?:\[[ xX]\] )?(?=(\S.*))", re.M)

# Old novels open a quotation with a backtick, but then the next one has a word after it.
_CODE = re.compile(r"(?<![`\w])(`{1,2})(?!`)[^\n]{1,300}?(?<![`\s])\1(?![`\w])|<code>[^<\n]{1,300}</code>")
_TARGET = r"(?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,1000}+\)|\[[^\[\]\n]{0,100}\])"
_IMAGE = re.compile(rf"!\[[^\[\]]{{0,500}}\]{_TARGET}")
_NOTE = re.compile(r"\[(?:\^[\w-]{1,20}|\d{1,3})\](?!\():?")
_LINK = re.compile(rf"\[([^\[\]]{{0,500}})\]{_TARGET}")
_ADDRESS = re.compile(
    r"""<?\b(?:(?:https?|ftp|file)://|www\.|mailto:)[^\s<>\0-\2]*[^\s<>\0-\2.,;:!?)\]"'’”»*_]>?"""
    r"|<?(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+>?"
)
_TAG = re.compile(
    r"""</?([a-zA-Z][a-zA-Z0-9]*)(?:\s+[\w:-]+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))?){0,30}+\s*/?>|<![^<>]*>"""
)
_BLOCK_TAG = re.compile(r"(?i)p|div|li|[uod]l|d[td]|h[1-6r]|t[rdh]|table|blockquote|section|article|title|body|summary")
_ENTITY = re.compile(r"&(?:\w{2,8}|#x?[0-9a-fA-F]{1,6});")
_EMPHASIS = re.compile(
    r"(?<![^\W_])(?<![*_\\])[*_]{1,3}(?=[^\s*_])|(?<=[^\s*_\\])[*_]{1,3}(?![\w*])|~~(?=\w)|(?<=[\w.!?])~~"
    r"|\\(?=[*_#\[\]`])|\xad"
)
_RUN = re.compile(r"([^\w\s\0-\2]|_)\1{8,}")
_DECOMPOSED = re.compile("\\w[\u0300-\u036f]+")


def mask(text: str) -> str:
    """`text` with its markup overwritten, and "\\n" as the only line end."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    text = _UNPRINTED.sub(lambda found: GONE * len(found[0]) if len(found[0]) > 1 else " ", text)
    if not unicodedata.is_normalized("NFC", text):
        text = _DECOMPOSED.sub(lambda found: _instead(found, unicodedata.normalize("NFC", found[0])), text)
    return _inline(_blocks(text)) if _MAY_HAVE_MARKUP.search(text) else text


def _instead(found: re.Match[str], text: str) -> str:
    return text.ljust(len(found[0]), TAIL) if len(text) <= len(found[0]) else found[0]


def _filled(filler: str) -> Callable[[re.Match[str]], str]:
    return lambda found: filler * len(found[0])


def _blocks(text: str) -> str:
    is_markdown = bool(_IS_MARKDOWN.search(text))
    for pattern in (_FRONT_MATTER, _FENCE, _RAW_HTML):
        text = pattern.sub(_filled(BREAK), text)
    if is_markdown:
        text = _INDENTED.sub(_without_code, text)
    text = _QUOTED.sub(_filled(" "), text)
    text = _TABLE.sub(lambda found: re.sub(r"(?m)^[-|: \t]+$|[|\n]", _filled(BREAK), found[0]), text)
    text = _RULE.sub(_filled(BREAK), text)
    text = _HEADING.sub(lambda own: BREAK * len(own[1]) + own[2] + BREAK * (own.end() - own.end(2)), text)
    return _items(text, is_markdown)


def _without_code(found: re.Match[str]) -> str:
    return BREAK * len(found[0]) if _LIKE_CODE.search(found[0]) and not _ITEM.match(found[0]) else found[0]


def _items(text: str, is_markdown: bool) -> str:
    is_list = is_markdown or len(_ITEM.findall(text)) > 1

    def item(found: re.Match[str]) -> str:
        bullet, rest = found[1], found[2].rstrip()
        before = text[max(0, found.start() - 80) : found.start()].rstrip(" \t")[:-1].rstrip(" \t")[-1:]
        if bullet == "-" and not is_markdown and (not rest[0].islower() and rest[-1] in ".!?…,"):
            return found[0]  # a dash that opens a speaker's turn
        if not is_list and (not bullet or before.isalpha()):
            return found[0]  # a wrapped line, or a German date
        return BREAK * len(found[0])

    return _ITEM.sub(item, text)


def _inline(text: str) -> str:
    text = _CODE.sub(lambda found: _instead(found, CODE), text)
    text = _NOTE.sub(_filled(GONE), _IMAGE.sub(_filled(" "), text))
    text = _LINK.sub(lambda found: (GONE + found[1]).ljust(len(found[0]), GONE), text)
    text = _TAG.sub(_without_tag, text)
    text = _ADDRESS.sub(_filled(" "), text)
    text = _EMPHASIS.sub(_filled(GONE), text)
    text = _ENTITY.sub(lambda found: _instead(found, html.unescape(found[0])), text)
    return _RUN.sub(lambda found: _instead(found, found[1] * 3), text)


def _without_tag(found: re.Match[str]) -> str:
    name = (found[1] or "p").lower()
    return (BREAK if _BLOCK_TAG.fullmatch(name) else " " if name in ("br", "img") else GONE) * len(found[0])
