"""Whether the facts that reasons state are true of the text.

python benchmarks/truth.py fast:en:DEV.conllu accurate:en:BOOK.txt ...

It reads each reason as a user gets it, and checks each predicate against the resolved document's own columns and
chains, with none of the code that found it. A wording that it does not know counts as false. Tags are taken as given.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache

from tabulate import tabulate

from ubiu_proj.formats import split_documents
from ubiu_proj.reasons.explanation import Explainer
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.surface import Surface

VALUES = {"masculine": "M", "feminine": "F", "neuter": "N", "singular": "Sg", "plural": "Pl"}
VALUES |= {"in the first person": "1", "in the second person": "2", "in the third person": "3"}
RELATIONS = {"a subject": "nsubj", "an object": "obj", "an indirect object": "iobj|obl:arg", "a possessor": ".*:poss"}
#: What is said of the model, and so states nothing about the text.
OF_THE_MODEL = (
    r"The context decided for {W} against {R}\.|The context points the same way\.|{W} is the only candidate .*|"
    r"The model prefers {W} to {R}, and no single fact accounts for that\.|By itself {W} scores no better than {R}, .*"
)
#: The forms of a statement. W and R stand for the names of the winner and the rival.
SHAPES = (
    r"(?:{W} is preferred, since )?{R} (?!\()(?P<lost>.*)\.",
    r"{W} (?P<won>.*?)(?: than {R}|(?P<unlike>, unlike {R})|; {R} (?P<lost>.*)|, and the model finds no other .*)?\.",
)


class Text:
    def __init__(self, document: Document, surface: Surface) -> None:
        self.document, self.tag, self.flag, self.voice = document, surface.tag, surface.flag, surface.voice
        self.parent, self.relation, self.word = surface.parent, surface.field("deprel"), surface.field("word")
        self.sentence = document.sentence_numbers()
        self.chain = {id(mention): entity.mentions for entity in document.entities for mention in entity.mentions}
        self.lists = {self.parent[node] for node, relation in enumerate(self.relation) if relation.startswith("conj")}

    def above(self, node: int) -> Iterator[int]:
        while node >= 0:
            yield node
            node = self.parent[node]


class Phrase:
    """A mention, as far as the text has come at the head `now`."""

    def __init__(self, text: Text, mention: Mention, now: int) -> None:
        self.text, self._mention, self._now = text, mention, now
        self.head, self.nodes, self.words = mention.head, mention.words, [text.word[node] for node in mention.words]
        self.word, self.sentence, self.quotation = (
            text.word[self.head],
            text.sentence[self.head],
            text.voice[self.head][0],
        )
        self.parent, self.speaker = text.parent[self.head], text.document.sentences[self.sentence].comment("speaker")

    def chain(self, whole: bool = False) -> list["Phrase"]:
        mentions = self.text.chain.get(id(self._mention), [self._mention])
        return [Phrase(self.text, m, self._now) for m in mentions if whole or m.head < self._now or m is self._mention]

    def last(self) -> "Phrase":
        return max(self.chain(), key=lambda phrase: phrase.head)

    def has(self, relation: str) -> bool:
        return bool(re.match(relation, self.text.relation[self.head]))

    def traits(self) -> set[str]:
        person = self.text.tag("person")[self.head] if self.text.flag("pronoun")[self.head] else "3"
        return {person, *(self.text.tag(name)[self.head] for name in ("sex", "gender", "number"))}


def quoted(said: str) -> set[str]:
    return {word.lower() for word in re.findall("“(.*?)”(?= |$)", said)}


def times(it: Phrase, mention: Phrase) -> str:
    """One that stands inside another of its entity, even inside the mention itself, is no second one."""
    ends, is_member = [-1], mention.head in {phrase.head for phrase in it.chain(whole=True)}
    for phrase in (phrase for phrase in it.chain() if not (is_member and phrase.head in mention.nodes)):
        ends += [phrase.nodes[-1]] * (phrase.nodes[0] > ends[-1])
    return {1: "once", 2: "twice"}.get(len(ends) - 1, f"{len(ends) - 1:,} times")


def last_came_up(it: Phrase, mention: Phrase, said: str) -> bool:
    """By a mention of its entity or, later than that, by its own word."""
    text, sentence, last = it.text, mention.sentence - int(said.replace(",", "")), it.last()
    repeats = (node for node in range(last.head, mention.head) if text.word[node] == it.word)
    return sentence == last.sentence or any(text.sentence[node] == sentence for node in repeats)


def shortens(acronym: Phrase, name: Phrase) -> bool:
    return bool(
        re.search(".*".join(rf"\b{letter}" for letter in acronym.word if letter.isalpha()), " ".join(name.words))
    )


def describes(it: Phrase, mention: Phrase) -> bool:
    text = it.text
    return any(
        text.parent[node] == it.head and text.relation[node].startswith("acl") for node in text.above(mention.head)
    )


def is_same_lemma(it: Phrase, mention: Phrase) -> bool:
    return it.text.document.lemma[it.head].lower() == it.text.document.lemma[mention.head].lower()


#: By a predicate's pattern, its check. That gets the phrase of which it is said, the mention that is explained, the
#: other candidate, and what the pattern's group matched.
Checks = dict[str, Callable[[Phrase, Phrase, Phrase, str], object]]
CHECKS: Checks = {
    f"is ({'|'.join(VALUES)})": lambda it, m, _, said: (
        VALUES[said] in it.traits() or (said == "plural" and it.head in it.text.lists)
    ),
    "was called (.*) before": lambda it, m, _, said: quoted(said) <= {phrase.word for phrase in it.chain()},
    "is the same name": lambda it, m, *_: it.word in m.words and m.word in it.words,
    "is the same word|has the same words": lambda it, m, *_: " ".join(m.words) in " ".join(it.words),
    "has the words? (.*) too": lambda it, m, _, said: quoted(said) <= {*it.words} & {*m.words},
    "was mentioned with the words? (.*) before": lambda it, m, _, said: any(
        quoted(said) <= {*p.words} & {*m.words} for p in it.chain()
    ),
    "adds (.*)": lambda it, m, _, said: quoted(said) <= {*it.words} - {*m.words},
    "has another form of the same word": lambda it, m, *_: is_same_lemma(it, m) and it.word != m.word,
    "has the same initials": lambda it, m, *_: shortens(it, m) or shortens(m, it),
    "is the same pronoun": lambda it, m, *_: it.word == m.word,
    "is a form of the same pronoun": lambda it, m, *_: it.text.flag("pronoun")[it.head] and it.traits() == m.traits(),
    "is in the same quotation": lambda it, m, *_: 0 != it.quotation == m.quotation,
    "is said by the same (speaker|one)": lambda it, m, *_: it.speaker and it.speaker == m.speaker,
    "is said by another( speaker)?": lambda it, m, *_: it.speaker not in (None, m.speaker),
    "is the phrase that it renames": lambda it, m, *_: m.has("appos") and m.parent == it.head,
    "is the subject that it describes": lambda it, m, *_: it.has("nsubj") and it.parent == m.head,
    "is what its clause describes": lambda it, m, *_: describes(it, m),
    "is the subject of the (same|neighbouring) clause": lambda it, m, *_: (
        it.has("nsubj") and it.parent in it.text.above(m.head)
    ),
    "contains it": lambda it, m, *_: {*m.nodes} < {*it.nodes},
    "is a part of it": lambda it, m, *_: {*it.nodes} < {*m.nodes},
    f"is ({'|'.join(RELATIONS)})": lambda it, m, _, said: it.has(RELATIONS[said]),
    f"is ({'|'.join(RELATIONS)}) too": lambda it, m, _, said: it.has(RELATIONS[said]) and m.has(RELATIONS[said]),
    "is nearer": lambda it, m, other, _: it.nodes[0] > other.last().nodes[-1],
    "was mentioned more recently": lambda it, m, other, _: it.last().nodes[0] > other.last().nodes[-1],
    r"last came up ([\d,]+) sentences back": lambda it, m, _, said: last_came_up(it, m, said),
    "has been mentioned (.*)": lambda it, m, _, said: said == times(it, m),
    "is a (name|pronoun)": lambda it, m, _, said: it.text.flag(said)[it.head],
}
#: What "unlike" denies of the rival, where that is not just what is said of the winner.
DENIED: Checks = {
    "is the same (name|word)|has the same words": lambda it, m, *_: it.words == m.words,
    "has the words? (.*) too": lambda it, m, _, said: quoted(said) & {*it.words},
    "is a form of the same pronoun": lambda it, m, *_: it.word == m.word,
    "is (a subject|an .*object|a possessor)(?: too)?": lambda it, m, _, said: it.has(RELATIONS[said]),
}


def holds(predicate: str, phrases: tuple[Phrase, Phrase, Phrase], *tables: Checks) -> bool | None:
    for pattern, check in (entry for table in tables for entry in table.items()):
        if found := re.fullmatch(pattern, predicate):
            return bool(check(*phrases, "".join(filter(None, found.groups()))))
    return None


def predicates(text: str | None) -> list[str]:
    """A second one drops the "is" of the first. A belief is no fact."""
    parts = re.split(r", and (?![^“]*”)", text) if text else []
    whole = [part if re.match("(is|has|was|last|adds|contains) ", part) else f"is {part}" for part in parts]
    return [predicate for predicate in whole if not predicate.startswith("is taken for ")]


def checked(
    reason: str, names: list[str], mention: Phrase, winner: Phrase, rival: Phrase
) -> Iterator[tuple[str, bool]]:
    """Each predicate that the reason states, and whether it is true."""
    spelt = dict(zip("WR", map(re.escape, names), strict=True))
    rest = re.sub(OF_THE_MODEL.format(**spelt), "", reason, flags=re.I).strip().removeprefix("In its favour, ")
    shapes = SHAPES[names[0] == names[1] :]
    found = next(filter(None, (re.fullmatch(shape.format(**spelt), rest, re.I) for shape in shapes)), None)
    if rest and not found:
        yield rest, False
    parts = found.groupdict() if found else {}
    for predicate in predicates(parts.get("won")):
        yield predicate, holds(predicate, (winner, mention, rival), CHECKS) is True
        if parts["unlike"]:
            yield f"unlike: {predicate}", holds(predicate, (rival, mention, winner), DENIED, CHECKS) is False
    for predicate in predicates(parts.get("lost")):
        yield predicate, holds(predicate, (rival, mention, winner), CHECKS) is True


def verdicts(explainer: Explainer) -> Iterator[tuple[str, list[tuple[str, bool]]]]:
    """The reason for each link that the model's scores decided, with its checked predicates."""
    chains, names, reasoner = explainer.resolution.chains, explainer.names, explainer.reasoner
    text_of = cache(lambda number: Text(chains.documents[number], names.surface(number)))
    rows = [row for row in chains.written if chains.entities.antecedent[row] >= 0]
    for row, account in zip(rows, reasoner.accounts(rows), strict=True):
        if not account.by_rule and account.choices[0].pair >= 0 and (account.weights or len(account.choices) == 1):
            won, lost = account.choices[0].row, account.choices[:2][-1].row
            labels = [reasoner.name(won, lost), reasoner.name(lost, won)] if won != lost else [reasoner.name(won)] * 2
            text, now = text_of(names.document(row)), names.mention(row).head
            phrases = (Phrase(text, names.mention(side), now) for side in (row, won, lost))
            yield account.reason, list(checked(account.reason, labels, *phrases))


def measure(model: str, lang: str, path: str) -> dict[str, object]:
    resolver = load_resolver(model, lang)
    found = list(verdicts(Explainer(resolver, resolver.run(resolver.parsed(split_documents(path))))))
    false = [
        f"false: {predicate}  in: {reason}" for reason, facts in found for predicate, is_true in facts if not is_true
    ]
    print(*false, sep="\n")
    bare = [reason for reason, facts in found if not facts and "is taken for" not in reason]
    return {
        "model": model,
        "text": path,
        "reasons": len(found),
        "facts": sum(len(facts) for _, facts in found),
        "false": len(false),
        "with no fact": f"{len(bare) / len(found):.1%}",
        "only the context": f"{sum('context decided' in reason for reason in bare) / len(found):.1%}",
    }


if __name__ == "__main__":
    print(tabulate([measure(*argument.split(":", 2)) for argument in sys.argv[1:]], "keys", "github"))
