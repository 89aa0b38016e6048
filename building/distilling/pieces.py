"""What the spelling of each subword of the vocabulary tells."""

from dataclasses import dataclass

import numpy as np
import regex
from tokenizers import Tokenizer

from ubiu_proj.base.columns import Array
from ubiu_proj.encoding.vocabulary import SPACE_MARK

_LETTERS = regex.compile(rf"{SPACE_MARK}?[\p{{L}}\p{{M}}]+")


@dataclass
class Pieces:
    follows_space: Array
    is_letters: Array
    #: A random number for each letter, summed. So two words of the same letters have one sum, however they are cut.
    letter_sum: Array

    @classmethod
    def of(cls, pretrained):
        tokeniser = Tokenizer.from_file(str(pretrained.folder / "tokenizer.json"))
        spellings = list(map(tokeniser.id_to_token, range(tokeniser.get_vocab_size())))
        bare = [spelling.removeprefix(SPACE_MARK).lower() for spelling in spellings]
        letters = sorted(set("".join(bare)))
        number = dict(zip(letters, np.random.default_rng(0).integers(2**31, size=len(letters)).tolist(), strict=True))
        return cls(
            np.array([spelling.startswith(SPACE_MARK) for spelling in spellings]),
            np.array([bool(_LETTERS.fullmatch(spelling)) for spelling in spellings]),
            np.array([sum(map(number.get, piece)) for piece in bare]),
        )
