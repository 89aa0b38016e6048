"""Drawing the stretches of text for each step, cut in another way each time."""

from dataclasses import dataclass
from fnmatch import fnmatch
from math import prod

import numpy as np

from building.material import SCHEMES
from ubiu_proj.base.columns import Array
from ubiu_proj.reader.stored import GENERIC_ROW

#: A source is drawn in proportion to this power of its size, times the favour of each pattern that its name fits.
#: News is favoured where a language has little other running text, and Hungarian most: the student lags furthest there.
_POWER = 0.75
_FAVOUR = {
    "corpora/*": 2, "*/en_gum": 2, "*/hu_korkor": 6, "*/en_tne": 2, "*/en_craft": 0.5, "short/*": 4,
    "*.manual.*": 0.5, "*.novels.*": 0.4, "*/en.lives*": 1.5,
    "treebanks/*": 0.6, "treebanks/Dutch*": 3, "treebanks/Italian*": 2, "treebanks/German*": 3,
    "ntrex/*": 0.7, "*/src.eng.*": 3, "*/ref.deu.*": 12, "*/ref.hun.*": 70, "*/ref.nld.*": 16, "*/ref.ita.*": 14,
    "*/ref.rus.*": 4, "*/ref.kor.*": 4, "*/ref.dan.*": 2, "*/ref.swe.*": 2, "*/ref.fra.*": 3,
}  # fmt: skip
#: The most subwords of a stretch, each with its chance. People type short texts; the longest takes three windows.
_LONGEST = {40: 0.1, 62: 0.1, 126: 0.15, 254: 0.1, 510: 0.3, 924: 0.15, 1338: 0.1}
#: The share of the stretches that are read in a corpus's scheme: of that corpus, and of all other text.
_IN_OWN_SCHEME, _IN_ANY_SCHEME = 0.4, 0.1
#: The share of the stretches that lose sentences, and of their sentences that they lose.
_THINNED, _LOST = 0.25, 0.25
_WITH_SPEAKERS = 0.5


@dataclass
class Step:
    """Stretches, end to end."""

    subwords: Array
    lengths: list[int]
    schemes: list[int]


def source_shares(material):
    sizes = np.array([sum(map(len, source.documents)) for source in material])
    favour = [prod(times for pattern, times in _FAVOUR.items() if fnmatch(s.name, pattern)) for s in material]
    shares = sizes**_POWER * favour
    return shares / shares.sum()


def draw_steps(material, size, rng):
    """Without end, each of about `size` subwords."""
    documents = [(source, document) for source in material for document in source.documents]
    # A short document gives a short stretch, so it is drawn more often.
    longest, chances = np.array(list(_LONGEST)), np.array(list(_LONGEST.values()))
    weights = []
    for source, share in zip(material, source_shares(material), strict=True):
        lengths = np.array(list(map(len, source.documents)))
        weights.append(share * lengths / lengths.sum() / (np.minimum(lengths[:, None], longest) @ chances))
    reach = np.cumsum(np.concatenate(weights))
    while True:
        stretches, schemes, room = [], [], size
        while room > 0:
            source, document = documents[np.searchsorted(reach, rng.random() * reach[-1])]
            if len(stretch := _stretch(document, rng.choice(longest, p=chances), rng)):
                stretches.append(stretch)
                schemes.append(_scheme(source, rng))
                room -= len(stretch)
        yield Step(np.concatenate(stretches), list(map(len, stretches)), schemes)


def _scheme(source, rng):
    if source.scheme:
        return source.scheme if rng.random() < _IN_OWN_SCHEME else GENERIC_ROW
    return int(rng.choice(list(SCHEMES.values()))) if rng.random() < _IN_ANY_SCHEME else GENERIC_ROW


def _stretch(document, longest, rng):
    """Whole sentences. It is empty if the first is too long."""
    begun_before = np.cumsum(document["begun"].astype(np.int64) - document["ended"])[:-1]
    cuts = np.array([0, *1 + np.flatnonzero(document["opens_sentence"][1:] & (begun_before == 0)), len(document)])
    # Openings and endings get their share, though fewer places lead to them.
    place = np.clip(rng.integers(-longest // 2, len(document) - longest // 2), 0, max(0, len(document) - longest))
    first = np.searchsorted(cuts, place, "right") - 1
    cuts = cuts[first : np.searchsorted(cuts, cuts[first] + longest, "right")]
    is_kept = rng.random(len(cuts) - 1) >= _LOST * (rng.random() < _THINNED)
    stretch = document[cuts[0] : cuts[-1]][np.repeat(is_kept, np.diff(cuts))]
    stretch["speaker"] *= rng.random() < _WITH_SPEAKERS
    return stretch[: np.flatnonzero(stretch["is_solid"]).max(initial=-1) + 1]
