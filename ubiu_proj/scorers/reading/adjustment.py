"""What corrections add to the reader's scores: a linear model of what is known of a mention and of a pair.

Most of what corrections teach is their scheme, such as that it links no relative pronouns. Few examples suffice for
that, where they would not for the network itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, Rows, Scores, as_symbols
from ubiu_proj.features import Table, feature
from ubiu_proj.features.meaning import unit
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.reader.stored import KeySpace

#: Of words these hold only pronouns and determiners. Changing them needs a new format, as stored models refer to them.
_MENTION_FEATURES = (
    *("family", "kind", "upos", "type", "nominative", "determiner.word", "PronType", "person+number"),
    *("kind+relation", "family+definiteness+number", "has_copula", "is_nested", "is_name_part", "is_dummy"),
)
_PAIR_FEATURES = ("both.family+same.word", "both.kind", "syntax", "anaphor.family+same.stem", "same.content", "agrees")
#: Features' values are hashed to so many weights, so that a model stores no words.
CODES = 2048
#: A byte's steps in one unit of meaning, and that unit's size beside a feature's 1.
_STEPS_A_UNIT, _MEANING_SCALE = 200, 4
#: Higher log-odds of being a mention count as these.
SURE = 4.0
#: The columns of a mention's weights.
AS_ANAPHOR, AS_ANTECEDENT, AS_MENTION = range(3)


@dataclass
class MentionTraits:
    #: (mentions, features) codes, and (mentions, directions) bytes for what each means.
    codes: Array
    meaning: Array
    #: The reader's log-odds that it is a mention.
    score: Scores

    @classmethod
    def of(cls, mentions: Mentions, space: KeySpace) -> "MentionTraits":
        meaning = (unit(np.asarray(mentions.learned["vector"])) - space.centre) @ space.directions
        score = np.asarray(mentions.learned.get("mention_score", np.full(len(mentions), SURE)))
        steps = np.round(meaning * _STEPS_A_UNIT).clip(-127, 127).astype(np.int8)
        return cls(_codes(mentions, _MENTION_FEATURES), steps, score.clip(max=SURE).astype(np.float16))

    def __getitem__(self, rows: Rows) -> "MentionTraits":
        return MentionTraits(self.codes[rows], self.meaning[rows], self.score[rows])

    def numbers(self) -> Array:
        """(mentions, directions + 1), each of a size that is about a feature's."""
        return np.column_stack(
            [self.meaning * np.float32(_MEANING_SCALE / _STEPS_A_UNIT), self.score / np.float32(SURE)]
        )


@dataclass
class Adjustment:
    #: (CODES, 3) and (directions + 1, 3): for a mention's codes and its numbers.
    by_code: Array
    by_number: Array
    #: (CODES,)
    by_pair_code: Array

    def of_mentions(self, traits: MentionTraits) -> Array:
        """(mentions, 3)"""
        return self.by_code[traits.codes].sum(1) + traits.numbers() @ self.by_number

    def of_pairs(self, pairs: Pairs, traits: MentionTraits) -> Array:
        sides = self.of_mentions(traits)
        together = self.by_pair_code[pair_codes(pairs)].sum(1)
        return together + sides[pairs.anaphor, AS_ANAPHOR] + sides[pairs.antecedent, AS_ANTECEDENT]


def pair_codes(pairs: Pairs) -> Array:
    return _codes(pairs, _PAIR_FEATURES)


def _codes(table: Table, names: Sequence[str]) -> Array:
    columns = (as_symbols(feature(table, name)).map(f"{name}={{}}".format) for name in names)
    return np.stack([column.names.hashes[column.codes] % CODES for column in columns], 1).astype(np.uint16)
