"""The steps that revise a batch's entities, in their order."""

import numpy as np

from ubiu_proj.configuration.settings import Linking
from ubiu_proj.discourse.characters import decide_characters
from ubiu_proj.discourse.dialogue import Dialogue
from ubiu_proj.discourse.roles import participants
from ubiu_proj.discourse.speakers import follow_quotations
from ubiu_proj.discourse.voices import follow_calls, follow_voices
from ubiu_proj.linking.entities import Entities

#: In a document of fewer words the model sees all the names itself.
LONG_DOCUMENT = 1500


def revise(entities: Entities, settings: Linking) -> None:
    heads, batch = entities.heads, entities.heads.batch
    is_long = (np.diff(batch.document_start) >= LONG_DOCUMENT) & settings.characters
    # In a play or a transcript, the labels tell who is who.
    is_long[batch.document[~batch.speech.speaker.equals("")]] = False
    personal = np.logical_or(*participants(entities)) if settings.speakers else np.zeros(len(heads), bool)
    if not len(heads) or not (is_long.any() or personal.any()):
        return
    dialogue = Dialogue(batch)
    if is_long.any():
        decide_characters(entities, dialogue, is_long)
    if personal.any():
        follow_voices(entities, dialogue)
        follow_calls(entities, dialogue)
    if (dialogue.quotation[heads.head[personal]] >= 0).any():
        follow_quotations(entities, dialogue)
