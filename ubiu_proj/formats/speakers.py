"""Speakers by word, as CoNLL-2012 and jsonlines have them.

The first word's is the sentence's `# speaker`. A word with another gets `Speaker=` in MISC.
"""

from collections.abc import Sequence

from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import Sentence, attribute

NOBODY = "-"


def set_speakers(document: Document, sentence: Sentence, speakers: Sequence[str]) -> None:
    names = {speaker: " ".join(speaker.split()) or NOBODY for speaker in set(speakers)}
    first = names[speakers[0]] if speakers else NOBODY
    if first != NOBODY:
        sentence.comments.append(f"# speaker = {first}")
    if len(names) > 1:
        for node, speaker in zip(range(sentence.start, sentence.end), speakers, strict=False):
            if names[speaker] != first:
                document.add_misc(node, "Speaker=" + names[speaker].replace("|", "%7C"))


def speakers_of(document: Document, sentence: Sentence) -> list[str]:
    """The speaker of each overt word."""
    usual = sentence.comment("speaker") or NOBODY
    cells = (document.misc[node] for node in document.overt_nodes(sentence))
    return [("Speaker=" in cell and attribute(cell, "Speaker").replace("%7C", "|")) or usual for cell in cells]
