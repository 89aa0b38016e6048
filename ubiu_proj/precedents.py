"""Turning pairs into stored examples that remember where they came from."""

from collections.abc import Sequence
from itertools import chain

from .columns import Array, Symbols, concatenate
from .learners.instances import Instances
from .mentions import Text
from .model import Examples


def with_origin(
    instances: Instances, text: Text, heads: tuple[Array, Array], words: bool, learned: bool = False
) -> Examples:
    documents = text.documents
    sentences = Symbols.of(d.sentence_id(number) for d in documents for number in range(len(d.sentences)))
    ids = Symbols.of(chain.from_iterable(document.id for document in documents))
    shown = text.column("form" if words else "upos")
    origin = {
        "document": Symbols.of(document.name for document in documents)[text.document[heads[1]]],
        "learned": Symbols.of(d.fingerprint() if learned else "" for d in documents)[text.document[heads[1]]],
    }
    for role, nodes in zip(("antecedent", "anaphor"), heads, strict=True):
        origin |= {
            f"{role}_sentence": sentences[text.sentence[nodes]],
            f"{role}_id": ids[nodes],
            f"{role}_word": shown[nodes],
        }
    return select(Examples(instances, origin), slice(None))


def select(examples: Examples, rows: Array | slice) -> Examples:
    origin = {name: column[rows].compact() for name, column in examples.origin.items()}
    return Examples(examples.instances[rows].compact(), origin)


def join(parts: Sequence[Examples]) -> Examples:
    origin = {name: concatenate([part.origin[name] for part in parts]) for name in parts[0].origin}
    return Examples(Instances.join([part.instances for part in parts]), origin)
