"""Results on a spaCy Doc, under the names that users of fastcoref and Coreferee know.

All that is stored is plain data, in span groups and `doc.user_data`, so it passes between processes and into a DocBin.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, SpanGroup, Token

if TYPE_CHECKING:
    from ubiu_proj.api.results import Result
    from ubiu_proj.rewriting.rewriter import Rewrite

PREFIX = "coref_clusters_"


def register() -> None:
    for name in ("resolved_text", "coref_clusters", "coref_edits"):
        if not Doc.has_extension(name):
            Doc.set_extension(name, default=None)
    Doc.set_extension("coref_chains", getter=Chains, force=True)
    Token.set_extension("coref_chains", getter=lambda token: Chains(token.doc, token.i), force=True)


def clear(doc: Doc) -> None:
    for key in [key for key in doc.spans if key.startswith(PREFIX)]:
        del doc.spans[key]
    doc._.resolved_text, doc._.coref_clusters, doc._.coref_edits = doc.text, [], []


def annotate(doc: Doc, result: "Result", rewritten: "Rewrite") -> None:
    """A zero has no token, so it has no span. An attached pronoun gets the token that holds it."""

    def tokens(start: int, end: int) -> Any:
        return doc.char_span(start, end, alignment_mode="expand")

    clear(doc)
    offsets = result.document.offsets or []
    for chain in result.chains:
        if len(mentions := [mention for mention in chain.mentions if mention.head]) < 2:
            continue
        spans, name = [tokens(m.start, m.end) for m in mentions], f"{PREFIX}{len(doc._.coref_clusters) + 1}"
        facts = {
            "representative": mentions.index(chain.representative) if chain.representative.head else 0,
            "name": chain.name,
            "type": chain.type,
            "confidences": [mention.confidence for mention in mentions],
            "heads": [tokens(*offsets[mention.head_node]).start for mention in mentions],
        }
        doc.spans[name] = SpanGroup(doc, name=name, spans=spans, attrs=facts)
        doc._.coref_clusters.append([(span.start_char, span.end_char) for span in spans])
    doc._.resolved_text, doc._.coref_edits = rewritten.text, [dict(vars(edit)) for edit in rewritten.edits]


class Mention(list[int]):
    """As in Coreferee, the index of its head token, and of each further head of a coordination."""

    def __init__(self, span: Any, head: int, confidence: float | None) -> None:
        super().__init__([head, *sorted(t.i for t in span.doc[head].conjuncts if head < t.i < span.end)])
        self.span, self.root_index, self.confidence, self.token_indexes = span, head, confidence, list(self)
        words = [f"{span.doc[index].text}({index})" for index in self]
        self.pretty_representation = words[0] if len(words) == 1 else f"[{'; '.join(words)}]"


class Chain(list[Mention]):
    def __init__(self, number: int, group: Any) -> None:
        facts = group.attrs
        super().__init__(map(Mention, group, facts["heads"], facts["confidences"]))
        self.index = number  # type: ignore[assignment, method-assign]
        self.mentions, self.most_specific_mention_index = list(self), facts["representative"]
        self.representative, self.name, self.type = group[facts["representative"]], facts["name"], facts["type"]
        self.confidences = list(facts["confidences"])
        self.pretty_representation = f"{number}: {', '.join(mention.pretty_representation for mention in self)}"


class Chains(list[Chain]):
    """A document's chains, or those in which one token is a head."""

    def __init__(self, doc: Doc, token: int | None = None) -> None:
        super().__init__(self._read(doc, token))
        self.chains = list(self)
        self.pretty_representation = "; ".join(chain.pretty_representation for chain in self)

    @staticmethod
    def _read(doc: Doc, token: int | None) -> Iterator[Chain]:
        groups = (group for key, group in doc.spans.items() if key.startswith(PREFIX) and "heads" in group.attrs)
        for number, group in enumerate(groups):
            if token is None or token in group.attrs["heads"]:
                yield Chain(number, group)

    def print(self) -> None:
        print("\n".join(chain.pretty_representation for chain in self))

    @staticmethod
    def resolve(token: Token) -> list[Token] | None:
        """The heads of the mention that names the token's entity, or None if it is that mention or has none."""
        for chain in Chains(token.doc, token.i):
            best = chain[chain.most_specific_mention_index]
            if token.i not in best and [token.i] in chain:
                return [token.doc[index] for index in best]
        return None
