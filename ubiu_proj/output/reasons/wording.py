"""Features and decisions in plain words."""

from ubiu_proj.features.registry import MENTION, NEIGHBOUR, PAIR, WORD
from ubiu_proj.linking.linker import Outcome

_PLAIN = {
    "helper_score": "the helper's score for the candidate's entity",
    "pair_score": "the helper's score for this pair",
    "form": "word",
    "upos": "part of speech",
    "deprel": "relation",
    "function": "grammatical function",
    "prev": "previous word",
    "next": "next word",
}
_VALUES = {"C": "yes", "I": "no", "NA": "not applicable", "Y": "yes", "N": "no", "U": "unknown", "_": "none"}
OUTCOMES = {
    Outcome.REJECTED: "too few of the neighbours' votes",
    Outcome.LINKED: "linked",
    Outcome.MERGED: "linked as well, since the vote is near certain",
    Outcome.OUTSCORED: "accepted, but another candidate is preferred",
    Outcome.BLOCKED: "accepted, but the two entities cannot be one",
    Outcome.CLOSEST_SUBJECT: "linked as the closest subject, since a pronoun needs an antecedent",
    Outcome.WEAKEST_REJECTION: "linked as the least confident rejection, since a pronoun needs an antecedent",
}
PRUNED = "pruned before the vote: the helper found it too unlikely"
NO_CANDIDATES = "No earlier mention is a candidate."
NOT_A_HEAD = "The language module does not take this word for the head of a mention."
UNLIKELY_IN_CHAIN = "It was not paired: the markable classifier gives it a chance of {:.1%} to be in a chain."
ALL_PRUNED = "Every candidate was pruned before the vote."
ALL_REJECTED = "No candidate won enough of the vote."
ALL_BLOCKED = "The candidates that won the vote belong to entities that it cannot join."


def describe_feature(name: str) -> str:
    if "+" in name:
        return " with ".join(map(describe_feature, name.split("+")))
    prefix, _, rest = name.partition(".")
    if rest:
        frames = {"antecedent": "candidate: {}", "anaphor": "mention: {}", "both": "both: {}", "same": "same {}"}
        return frames.get(prefix, describe_feature(prefix) + "'s {}").format(describe_feature(rest))
    function = PAIR.get(name) or MENTION.get(name) or WORD.get(name) or NEIGHBOUR.get(name)
    return _PLAIN.get(name) or (function and function.__doc__) or name.replace("_", " ")


def describe_value(name: str, value: str) -> str:
    if name in ("helper_score", "pair_score"):
        return f"{value}%"
    if name.endswith(("form", "word", "lemma")) and not name.startswith("same."):
        return value
    if name.endswith("gender") and not name.startswith("same."):
        return "+".join({"M": "masculine", "F": "feminine", "N": "neuter"}.get(v, "unknown") for v in value.split("+"))
    return "+".join(_VALUES.get(part, part) for part in value.split("+"))
