"""Texts with the worst links that a model could give, so that no test depends on a model."""

import numpy as np
import pytest

from ubiu_proj.configuration.settings import Linking
from ubiu_proj.discourse import steps
from ubiu_proj.discourse.weights import Weights, shipped_tables
from ubiu_proj.language.module import load_language
from ubiu_proj.linking.entities import Entities
from ubiu_proj.mentions.heads import propose_heads
from ubiu_proj.parsing.spacy_parser import parse_text
from ubiu_proj.text.batch import Batch

from ..needs import needs_module

needs_english = needs_module("spacy", "en_core_web_md")


def in_language(lang, *values):
    model = "en_core_web_md" if lang == "en" else f"{lang}_core_news_md"
    return pytest.param(lang, *values, marks=needs_module("spacy", model))


def parsed(text, lang="en"):
    return parse_text(text, "story", load_language(lang))


def chained(document, words, lang="en"):
    """Entities in which these words are one chain, and every other head is alone."""
    heads = propose_heads(Batch([document], [load_language(lang)]), "head", coordinations=False)
    rows = np.flatnonzero([document.form[node] in words.split() for node in heads.head])
    entity, antecedent = np.arange(len(heads)), np.full(len(heads), -1)
    entity[rows], antecedent[rows[1:]] = rows[:1], rows[:-1]
    return Entities(heads, entity, np.ones(len(heads), bool), antecedent, np.where(antecedent >= 0, 0.95, 0))


def revised(document, words, lang="en"):
    entities = chained(document, words, lang)
    steps.revise(entities, Linking(characters=True, speakers=True), Weights(shipped_tables("fast")))
    return entities


def chains(entities):
    """Each chain of several heads, as their words."""
    forms = np.array(entities.heads.batch.column("form").strings())[entities.heads.head]
    found = (" ".join(forms[entities.entity == label]) for label in np.unique(entities.entity))
    return [chain for chain in found if " " in chain]
