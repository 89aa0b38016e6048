"""The characters that overwrite markup in a masked text."""

#: Stands for nothing. The characters on its two sides are neighbours.
GONE = "\0"
#: Belongs to the character before it, as the rest of `&eacute;` does.
TAIL = "\1"
#: Ends a paragraph.
BREAK = "\2"
#: What the parser reads in place of inline code. It fits the shortest code with its backticks.
CODE = "XYZ"


def overwrite(characters: list[str], start: int, end: int, filler: str) -> None:
    characters[start:end] = CODE.ljust(end - start, TAIL) if filler == CODE else filler * (end - start)
