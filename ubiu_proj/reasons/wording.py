"""Features and decisions in plain words."""

import re
from functools import cache, lru_cache

from ubiu_proj.features.grammar import Conflict
from ubiu_proj.features.registry import MENTION, NEIGHBOUR, PAIR, WORD
from ubiu_proj.linking.linker import Outcome

_PLAIN = {
    "helper_score": "estimate for the candidate's entity, before the vote",
    "pair_score": "estimate for this very mention of it",
    "placement": "places in their sentences",
    "form": "word",
    "upos": "part of speech",
    "deprel": "relation",
    "function": "grammatical function",
    "prev": "previous word",
    "next": "next word",
}
_VALUES = {"C": "yes", "I": "no", "NA": "not applicable", "Y": "yes", "N": "no", "U": "unknown", "_": "none"}
OUTCOMES = {
    Outcome.REJECTED: "too few of the similar examples are links",
    Outcome.LINKED: "linked",
    Outcome.MERGED: "linked as well, since the vote is near certain",
    Outcome.OUTSCORED: "accepted, but another candidate is preferred",
    Outcome.BLOCKED: "accepted, but the two entities cannot be one",
    Outcome.CLOSEST_SUBJECT: "linked as the closest subject, since a pronoun needs an antecedent",
    Outcome.WEAKEST_REJECTION: "linked as the least confident rejection, since a pronoun needs an antecedent",
}
PRUNED = "pruned before the vote as too unlikely"
NOT_A_HEAD = "The language module does not take this word for the head of a mention."
LEARNED = "The model has learned this mention from a corrected document."
NO_CANDIDATES = "The model finds no candidate before it."
UNLIKELY_IN_CHAIN = "The model does not expect such words, in such a place, to refer to the same thing as others."
NOTHING_FITS = "The model finds no likely antecedent, so it may stand for nothing, or for something that is not named."
READS_AS_NEW = "The model finds no likely antecedent, and takes it to bring in something new."
NO_RIVAL = "{} is the only candidate that the model finds likely."
FACT_AND_NO_RIVAL = "{} {}, and the model finds no other candidate likely."
# Where no fact accounts for a choice, these say what the model did, and nothing about the text.
NO_FACT = "The model prefers {} to {}, and no single fact accounts for that."
IN_FAVOUR = "In its favour, {}"
BY_CONTEXT = "The context decided for {} against {}."
BY_VOTE = "By itself {} scores no better than {}, but it wins the vote of similar cases."
ADDS_UP = "By itself {} scores no better than {}, but the scores of its entity's mentions add up."
CONTEXT_AGREES = "The context points the same way."
NEAREST_ACCEPTED = "{} is the nearest candidate that was accepted, and this model takes the nearest."
FALLBACKS = {
    Outcome.CLOSEST_SUBJECT: "No candidate was accepted, and a pronoun needs one: {} is the closest subject.",
    Outcome.WEAKEST_REJECTION: "No candidate was accepted, and a pronoun needs one: {} was rejected least firmly.",
}
CONFLICTS = {
    Conflict.SEX: "one of the two entities is taken to be male and the other female",
    Conflict.NUMBER: "one of the two entities is taken for a single person and the other for several",
    Conflict.ANIMACY: "one of the two entities is taken for a person and the other for a thing",
    Conflict.AGREEMENT: "it does not agree in gender or number",
    Conflict.SAME_CLAUSE: "that would make the subject and the object of one verb the same",
    Conflict.COORDINATION: "that would make a list the same as one of its members",
    Conflict.CONTRAST: "the two are told apart by contrasting words",
    Conflict.NAMES: "the two have different names",
}

# What facts are made of, by the values of features.
GENDERS = {"M": "masculine", "F": "feminine", "N": "neuter"}
NUMBERS = {"Sg": "singular", "Pl": "plural"}
PERSONS = {"1": "in the first person", "2": "in the second person", "3": "in the third person"}
#: By the language module's beings and entity classes, and by the reader's types.
BEINGS = {
    **{"person": "a person", "PER": "a person", "animal": "an animal", "plant": "a plant", "group": "a group"},
    **{"thing": "a thing", "object": "a thing", "substance": "a substance", "abstract": "something abstract"},
    **{"place": "a place", "LOC": "a place", "time": "a time", "TIME": "a time", "event": "an event"},
    **{"ORG": "an organisation", "organization": "an organisation"},
}
FUNCTIONS = {
    "subject": "a subject",
    "object": "an object",
    "indirect": "an indirect object",
    "possessor": "a possessor",
}
SYNTAX = {
    "apposition": "is the phrase that it renames",
    "subject of it": "is the subject that it describes",
    "its clause's noun": "is what its clause describes",
    "subject beside it": "is the subject of the same clause",
    "its clause's subject": "is the subject of the same clause",
    "the subject above": "is the subject of the neighbouring clause",
}
#: Predicates that lean on the one before them.
DENIALS = ("is not", "does not")
COMPARATIVES = ("is nearer", "was mentioned more recently")
IMPLIED_BY = {
    "is a pronoun": ("is the same pronoun", "is a form of the same pronoun"),
    "is a name": ("is the same name",),
}


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


@cache
def describe_feature(name: str) -> str:
    if "+" in name:
        return " with ".join(map(describe_feature, name.split("+")))
    prefix, _, rest = name.partition(".")
    if rest:
        frames = {"antecedent": "candidate: {}", "anaphor": "mention: {}", "both": "both: {}", "same": "same {}"}
        return frames.get(prefix, describe_feature(prefix) + "'s {}").format(describe_feature(rest))
    function = PAIR.get(name) or MENTION.get(name) or WORD.get(name) or NEIGHBOUR.get(name)
    return _PLAIN.get(name) or (function and function.__doc__) or name.replace("_", " ")


@lru_cache(4096)
def describe_value(name: str, value: str) -> str:
    if name in ("helper_score", "pair_score"):
        return f"{value}%"
    if name == "placement" and (places := re.fullmatch(r"(\d+)/(\d+) (\d+)/(\d+) (\d+)", value)):
        return "word {} of {} and word {} of {}, {} words apart".format(*places.groups())
    if name.endswith(("form", "word", "lemma")) and not name.startswith("same."):
        return value
    if name.endswith("gender") and not name.startswith("same."):
        return "+".join(GENDERS.get(v, "unknown") for v in value.split("+"))
    return "+".join(_VALUES.get(part, part) for part in value.split("+"))
