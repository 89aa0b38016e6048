"""Hiding HTML's tags, comments, scripts and code."""

from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import accumulate, pairwise

from ubiu_proj.parsing.fillers import BREAK, CODE, GONE, overwrite

_BLOCKS = """address article aside blockquote body button caption dd details div dl dt figcaption figure footer form
    h1 h2 h3 h4 h5 h6 head header hr html label li main nav ol option p section summary table td th title tr ul"""
#: What stands for a tag. Any other is GONE.
_TAGS = {**dict.fromkeys(_BLOCKS.split(), BREAK), "br": " ", "img": " "}
#: What stands for a whole element that holds no prose.
_ELEMENTS = {
    **dict.fromkeys(("head", "pre", "script", "style", "svg", "template", "textarea"), BREAK),
    **dict.fromkeys(("code", "kbd", "math", "samp", "tt", "var"), CODE),
}
_TEXT, _OPEN, _CLOSE, _OTHER = "text", "open", "close", "other"


class _Tokeniser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        #: The kind, the tag's name, and the line and column at which it starts.
        self.tokens: list[tuple[str, str, tuple[int, int]]] = []

    def _add(self, kind: str, name: str = "") -> None:
        self.tokens.append((kind, name, self.getpos()))

    def handle_data(self, data: str) -> None:
        self._add(_TEXT)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._add(_OPEN, tag)

    def handle_endtag(self, tag: str) -> None:
        self._add(_CLOSE, tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._add(_OTHER, tag)

    def handle_comment(self, data: str) -> None:
        self._add(_OTHER)

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]


def _tokens(source: str, offset: int) -> Iterator[tuple[str, str, int, int]]:
    """Each token's kind, name, start and end. A tag, comment or script that never ends is one token."""
    tokeniser = _Tokeniser()
    # The parser raises errors on some references and marked sections, and `close` takes quadratic time.
    tokeniser.feed(source.replace("&", " ").replace("<![", "<!?"))
    tokens = [*tokeniser.tokens, (_OTHER, "", tokeniser.getpos())]
    line_starts = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=offset))
    starts = [line_starts[line - 1] + column for _, _, (line, column) in tokens]
    for (kind, name, _), (start, end) in zip(tokens, pairwise([*starts, offset + len(source)]), strict=True):
        yield kind, name, start, end


def hide_html(characters: list[str], spans: list[tuple[int, int]]) -> None:
    """Only `spans` hold HTML, but an element may run from one to another. One that is never closed hides nothing."""
    opened: dict[str, int] = {}
    for first, last in spans:
        for kind, name, start, end in _tokens("".join(characters[first:last]), first):
            if kind == _CLOSE and name in opened:
                overwrite(characters, opened.pop(name), end, _ELEMENTS[name])
            elif kind != _TEXT:
                overwrite(characters, start, end, _TAGS.get(name, GONE))
            if kind == _OPEN and name in _ELEMENTS:
                opened[name] = start
