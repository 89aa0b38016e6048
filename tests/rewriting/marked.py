"""Texts whose chains the tests set, so that no model's close call matters."""

import re

from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.rewriting.settings import RewriteSettings
from ubiu_proj.text.document import Entity, Mention, sort_entities
from ubiu_proj.text.surface import Surface

from ..needs import needs_module

needs_parsers = needs_module("spacy", *(load_language(code).spacy[0] for code in ("en", "de", "fr", "nl", "es")))
MARK = re.compile(r"\{(\d)(?:=(\d+))?(?:@([.\d]+))? |\}")


def found(marked, lang="en"):
    """`{1 Ann}` is a mention of entity 1, `{1@.4 she}` has a weak link to the one before, `{3=12 they}` has parts."""
    from ubiu_proj.parsing.spacy_parser import parse_text

    language, text = load_language(lang), MARK.sub("", marked)
    document, entities, opened, removed = parse_text(text, "text", language), {}, [], 0
    for mark in MARK.finditer(marked):
        place, removed = mark.start() - removed, removed + len(mark[0])
        if mark[1]:
            opened.append((place, *mark.groups()))
            continue
        start, label, parts, confidence = opened.pop()
        inside = [n for n, (a, b) in enumerate(document.offsets) if start <= a < b <= place]
        words = tuple(inside) or (next(n for n, (a, b) in enumerate(document.offsets) if start <= a == b),)
        entity, mention = entities.setdefault(label, Entity([])), Mention(words, document.head_of(words))
        if entity.mentions or parts:
            mention.antecedent, mention.confidence = [None, *entity.mentions][-1], float(confidence or 0.95)
        entity.mentions.append(mention)
        entity.parts += [entities[part] for part in parts or ""]
    return Findings(Surface(document.with_entities(sort_entities(entities.values())), language))


def rewritten(marked, lang="en", **settings):
    return found(marked, lang).rewrite(RewriteSettings(**settings))
