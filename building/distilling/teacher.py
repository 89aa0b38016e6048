"""The teacher reads a step's text, and finds its words where they are not given."""

from dataclasses import astuple, dataclass

import numpy as np
import torch

from building.distilling.ensemble import Ensemble
from building.distilling.pieces import Pieces
from building.distilling.rewording import Rewording
from ubiu_proj.encoding.checkpoint import Pretrained
from ubiu_proj.encoding.encoder import load_encoder
from ubiu_proj.reader.network import Network, Places, Tensor
from ubiu_proj.training.reader.losses import Training
from ubiu_proj.training.reader.tunable import FixedEncoder

#: The share of the stretches that are reworded.
_REWORDED = 0.35
#: Two encoders make different errors, so both together are better than the large one alone.
_SMALL_ONES_SHARE = 0.25


class OnDevice(Training):
    """Indices are worked out on PyTorch's default device too, where NumPy would keep a GPU waiting."""

    indexing = torch

    def __init__(self):
        super().__init__(torch.get_default_device().type, None)

    def in_half_precision(self):
        """This is slow on a processor without instructions for bfloat16."""
        return torch.autocast(self.device, torch.bfloat16)


class _InEightBits:
    """Stands for a `FixedEncoder` on a processor, where it is faster and gives the states that resolving does."""

    def __init__(self, reader):
        self._encoder = load_encoder(reader.encoder, reader.changes, "cpu")

    def read(self, ids, lengths):
        return torch.from_numpy(np.concatenate(self._encoder.read([text.numpy() for text in ids.split(lengths)])))


@dataclass
class Lesson:
    #: By subword, with the states from each of the teacher's encoders; and the length of each stretch.
    ids: Tensor
    states: list[Tensor]
    lengths: list[int]
    #: By word.
    ends: Tensor
    is_shared: Tensor
    stretch: Tensor
    scheme: Tensor
    places: Places


class Teacher:
    def __init__(self, large, small):
        """Two readers. The `small` one's encoder also rewords the text."""
        self._do = do = OnDevice()
        self._encoders = [
            _InEightBits(reader) if do.device == "cpu" else FixedEncoder(reader.encoder, reader.changes, do)
            for reader in (large, small)
        ]
        weights = ({name: do.tensor(values) for name, values in reader.weights.items()} for reader in (large, small))
        self.network = Ensemble([Network(own, do) for own in weights], (1 - _SMALL_ONES_SHARE, _SMALL_ONES_SHARE))
        pieces = Pieces.of(Pretrained(small.encoder))
        self._pieces = Pieces(*map(torch.as_tensor, astuple(pieces)))
        self.reworded = Rewording(small.encoder, self._pieces, do)

    @torch.no_grad()
    def lesson(self, step):
        columns = {name: self._do.indices(np.array(step.subwords[name])) for name in step.subwords.dtype.names}
        ids, schemes = columns["id"], torch.as_tensor(step.schemes)
        stretch = torch.repeat_interleave(torch.as_tensor(step.lengths))
        with self._do.in_half_precision():
            if lengths := step.lengths[: round(_REWORDED * len(step.lengths))]:
                ids[: sum(lengths)] = self.reworded(ids[: sum(lengths)], lengths)
            states = [encoder.read(ids, step.lengths).float() for encoder in self._encoders]
        first, last, opens_sentence = self._words(columns, states, stretch)
        is_shared = first <= torch.cat([first[:1] - 1, last[:-1]])
        sums = self._pieces.letter_sum[ids].cumsum(0)
        spelling = sums[last] - sums[first] + self._pieces.letter_sum[ids[first]]
        sentence = opens_sentence.cumsum(0)[first]
        places = Places(torch.arange(len(first)), sentence, spelling, ids[first], columns["speaker"][first])
        ends = torch.stack([first, last], 1)
        return Lesson(ids, states, step.lengths, ends, is_shared, stretch[first], schemes[stretch[first]], places)

    def _words(self, columns, states, stretch):
        """Each word's first and last subword, and by subword whether a sentence begins there."""
        ids, is_given, is_solid = columns["id"], columns["has_words"].bool(), columns["is_solid"].bool()
        begins_word, begins_sentence = (self.network.bounds(states) > 0).T
        opens_stretch = stretch.diff(prepend=stretch[:1] - 1) > 0
        begins = is_solid & (begins_word | opens_stretch | self._pieces.follows_space[ids] | ~is_solid.roll(1))
        ends = is_solid & (begins | opens_stretch | ~is_solid).roll(-1)
        first, last = (
            torch.repeat_interleave(torch.where(is_given, columns[name], found))
            for name, found in (("begun", begins), ("ended", ends))
        )
        return first, last, opens_stretch | torch.where(is_given, columns["opens_sentence"], begins & begins_sentence)
