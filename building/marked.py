"""Texts whose mentions are given by their characters: the model-labelled ones in texts/, and GAP's passages.

In texts/, a line is a document and `\\n` a line break. `[3 words]` is a mention of entity 3, `[3 _]` a dropped subject,
and `[3=1+2 they]` a group of the entities 1 and 2.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

from ubiu_proj.text.document import Entity, Mention, sort_entities


def unmarked(line):
    """The text, and each mention's (label, start, end)."""
    text, opened, spans = "", [], []
    for part in re.split(r"(\[[\d=+]+ _\] ?|\[[\d=+]+ |\])", line.replace("\\n", "\n")):
        label = part[1:].partition(" ")[0]
        if re.fullmatch(r"\[[\d=+]+ _\] ?", part):
            spans.append((label, len(text), len(text)))
        elif part.startswith("["):
            opened.append((label, len(text)))
        elif part == "]":
            spans.append((*opened.pop(), len(text)))
        else:
            text += part
    return text, spans


def nodes_at(document, start, end):
    """The words that overlap a range or, for an empty range, the zero just after it."""
    ranges = list(enumerate(document.offsets))
    if start == end:
        return tuple(node for node, (first, _) in ranges if document.is_zero(node) and start <= first < start + 12)[:1]
    words = [node for node, (first, last) in ranges if first < end and start < last and not document.is_zero(node)]
    return tuple(range(words[0], words[-1] + 1)) if words else ()


def with_spans(document, spans, comments):
    """A mention that the parser's sentences cut is kept in its head's sentence."""
    chains, sentence, taken = defaultdict(list), document.sentence_numbers(), set()
    for label, start, end in spans:
        if words := nodes_at(document, start, end):
            head = document.head_of(words)
            words = tuple(word for word in words if sentence[word] == sentence[head])
            if words not in taken:
                chains[label.partition("=")[0]].append(Mention(words, head))
                taken.add(words)
    entities = {label: Entity(mentions) for label, mentions in chains.items()}
    for group, _, parts in (label.partition("=") for label, *_ in spans if "=" in label):
        if group in entities:
            entities[group].parts = [entities[part] for part in parts.split("+") if part in entities]
    document.sentences[0].comments += comments
    return document.with_entities(sort_entities(entities.values()))


def marked_lines(code="*"):
    """By name."""
    paths = sorted(Path(__file__).with_name("texts").glob(f"{code}-*.txt"))
    return {f"{p.stem}-{n}": line for p in paths for n, line in enumerate(p.read_text("utf-8").splitlines(), 1) if line}


def read_texts(parser, code, only=None):
    lines = {name: line for name, line in marked_lines(code).items() if only is None or name in only}
    marked = list(map(unmarked, lines.values()))
    documents = parser.texts([text for text, _ in marked], list(lines))
    return [with_spans(d, spans, ["# labelled = chains"]) for d, (_, spans) in zip(documents, marked, strict=True)]


def read_gap(path, parser):
    """Each pronoun with its name. The name's other mentions are added, since they would else count as wrong."""
    cases = [case for case in map(json.loads, path.read_text("utf-8").splitlines()) if case["right"]]
    documents = parser.texts([case["text"] for case in cases], [case["id"] for case in cases])
    for case, document in zip(cases, documents, strict=True):
        text = case["text"]
        right, wrong = ({w for a, b in case[side] for w in text[a:b].split()} for side in ("right", "wrong"))
        spans = [("1", *span) for span in (case["pronoun"], *case["right"])]
        for name in re.finditer(r"[A-Z][\w-]+(?: [A-Z][\w-]+)*", text):
            words, is_listed = (
                set(name[0].split()),
                any(name.start() < b and a < name.end() for a, b in case["right"] + case["wrong"]),
            )
            if not is_listed and (words <= right or right <= words) and not words & (wrong - right) and right != wrong:
                spans.append(("1", *name.span()))
        yield with_spans(document, spans, ["# labelled = pronouns"])
