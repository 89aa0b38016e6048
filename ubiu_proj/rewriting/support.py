"""How likely a mention leads back to a noun over all the antecedents that were considered, not only the chosen ones."""

from collections import defaultdict
from collections.abc import Sequence

from ubiu_proj.resolve.chains import options_of
from ubiu_proj.resolve.resolver import Resolution
from ubiu_proj.rewriting.paths import bounded
from ubiu_proj.text.surface import Surface

#: The head nodes of an anaphor and of a candidate, and the probability that this is its antecedent.
Choice = tuple[int, int, float]
_NEGLIGIBLE = 0.01


def choices_of(resolution: Resolution) -> list[list[Choice]]:
    """By document."""
    heads, found = resolution.analysis.heads, [list[Choice]() for _ in resolution.chains.documents]
    later, earlier, chance = options_of(resolution.analysis, resolution.links)
    node = heads.head - heads.batch.document_start[heads.document]
    columns = heads.document[later], node[later], node[earlier], chance
    for document, anaphor, antecedent, probability in zip(*(column.tolist() for column in columns), strict=True):
        found[document].append((anaphor, antecedent, probability))
    return found


def support(surface: Surface, choices: Sequence[Choice]) -> dict[int, dict[str, float]]:
    """By a mention's head: the probability that a walk back from it meets each noun, which is in lower case."""
    candidates: dict[int, dict[int, float]] = defaultdict(dict)
    for anaphor, antecedent, probability in choices:
        candidates[anaphor][antecedent] = probability
    for entity in surface.document.entities:
        for mention in entity.mentions:
            # A rule or a correction made this link.
            if mention.antecedent and mention.antecedent.head not in candidates[mention.head]:
                candidates[mention.head] = {mention.antecedent.head: bounded(mention.confidence)}
    form, is_pronoun = surface.document.form, surface.flag("pronoun")
    reached: dict[int, dict[str, float]] = {}

    def itself(node: int) -> dict[str, float]:
        return {} if is_pronoun[node] else {form[node].lower(): 1.0}

    for node in sorted(candidates):
        totals: dict[str, float] = defaultdict(float)
        for antecedent, probability in candidates[node].items():
            for word, onward in (reached.get(antecedent) or itself(antecedent)).items():
                totals[word] += probability * onward
        reached[node] = {word: total for word, total in totals.items() if total > _NEGLIGIBLE} | itself(node)
    return reached
