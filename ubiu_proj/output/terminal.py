"""Chains and explanations for a terminal."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ubiu_proj.text.document import Document
from ubiu_proj.text.surface import running_text

if TYPE_CHECKING:
    from ubiu_proj.reasons.explanation import Explanation, Precedent

_COLOURS = ("cyan", "yellow", "green", "magenta", "red", "blue")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROL.sub("", text)


def coloured_chains(document: Document) -> str:
    """The text with each chained mention in numbered brackets, and then the chains."""
    text, offsets = running_text(document)
    chains = [entity for entity in document.entities if len(entity.mentions) > 1]
    marks: dict[int, list[tuple[tuple[int, int], str]]] = defaultdict(list)
    legend = []
    for number, entity in enumerate(chains, 1):
        colour, written = _COLOURS[(number - 1) % len(_COLOURS)], []
        for mention in entity.mentions:
            start, end = offsets[mention.words[0]][0], offsets[mention.words[-1]][1]
            opening, closing = click.style("[", colour, bold=True), click.style(f"]{number}", colour, bold=True)
            written.append(" ".join(text[start:end].split()) or "∅")
            if start == end:
                marks[start].append(((1, 0), f"{opening}∅{closing} "))
            else:
                marks[start].append(((2, -end), opening))
                marks[end].append(((0, -start), closing))
        legend.append(f"{click.style(f'{number:>3}', colour, bold=True)}  {printable(' = '.join(written))}\n")
    parts, done = [], 0
    for position in sorted(marks):
        parts += [printable(text[done:position]), *(mark for _, mark in sorted(marks[position]))]
        done = position
    body = "".join([*parts, printable(text[done:])]).strip("\n")
    return f"{click.style(printable(document.name), bold=True)}\n\n{body}\n\n{''.join(legend)}"


def explanation_lines(explanation: "Explanation", candidates: int, precedents: int) -> Iterator[str]:
    yield f"'{explanation.text}' ({explanation.document}, {explanation.address})"
    yield explanation.summary
    if explanation.deciding:
        yield f"\nThe choice rests most on {', '.join(repr(word.text) for word in explanation.deciding)}:"
        yield f"  {explanation.marked}"
    elif explanation.deciding is not None:
        yield "\nNo single word nearby sways the choice."
    if explanation.entities[:candidates]:
        yield "\nWhat it could refer to:"
    for option in explanation.entities[:candidates]:
        share = {0: "<1%", 100: ">99%"}.get(round(100 * option.probability), f"{option.probability:.0%}")
        name = f" = {option.name}" if option.name not in option.text else ""
        yield f"  {share:>4}  '{option.text}' ({option.address}){name}"
    if explanation.similar:
        yield "\nSimilar cases that the model remembers:"
    for case in explanation.similar:
        verb = "referred back to" if case.coreferent else "did not refer back to"
        yield f"  {case.context()}"
        yield f"      '{case.anaphor}' {verb} '{case.antecedent}' ({case.source()})"
    if explanation.candidates[:candidates]:
        yield "\nThe stored examples nearest to each candidate vote on it, the nearer ones with more weight:"
    for candidate in explanation.candidates[:candidates]:
        score = f"estimate {candidate.first_pass:.2%}" if candidate.score is None else f"vote {candidate.score:.0%}"
        yield f"\n  '{candidate.text}' ({candidate.address}): {score}; {candidate.outcome}"
        if candidate.voters:
            agreeing = sum(voter.coreferent for voter in candidate.voters)
            yield f"    {agreeing} of the {len(candidate.voters)} nearest examples are coreferent. The nearest:"
        for precedent in candidate.voters[:precedents]:
            yield from _precedent_lines(precedent)
    if len(explanation.candidates) > candidates > 0:
        yield f"\n  {len(explanation.candidates) - candidates} more candidates; raise --candidates to see them"


def _precedent_lines(precedent: "Precedent") -> Iterator[str]:
    label = "coreferent" if precedent.coreferent else "not coreferent"
    origin = f"{precedent.document}, sentence {precedent.sentences[1]}" + ", a correction" * precedent.is_correction
    yield f"    - {precedent.antecedent} ← {precedent.anaphor}: {label}, distance {precedent.distance:.3g} ({origin})"
    if precedent.context:
        yield f"      {precedent.context}"
    yield "      same: " + ("; ".join(f"{name} ({value})" for name, value in precedent.matched.items()) or "nothing")
    differences = (f"{name} ({here} here, {there} there)" for name, (here, there) in precedent.differed.items())
    yield "      different: " + ("; ".join(differences) or "nothing")
