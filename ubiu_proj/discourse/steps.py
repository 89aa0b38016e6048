"""The one step over a whole document: who is who, and who speaks. It serves both `resolve` and `cast`."""

import numpy as np

from ubiu_proj.configuration.settings import Linking
from ubiu_proj.discourse.characters import Characters, find_characters, follow_names
from ubiu_proj.discourse.dialogue import Dialogue
from ubiu_proj.discourse.figures import stories
from ubiu_proj.discourse.relinking import Revision
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.discourse.speakers import Voice, follow_quotations
from ubiu_proj.discourse.voices import follow_calls, follow_labels, follow_narrators
from ubiu_proj.discourse.walks import Options
from ubiu_proj.discourse.weights import Weights
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.story import Story
from ubiu_proj.text.words import NOWHERE


def revise(entities: Entities, settings: Linking, weights: Weights, options: Options | None = None) -> list[Story]:
    """Revise the entities in place. Returns each document's story, if the settings ask for the whole step."""
    if not len(entities.heads) or not (settings.characters or settings.speakers):
        return []
    revision = Revision(entities, weights)
    roles = Roles(entities, Dialogue(entities.heads.batch, weights), options or Options())
    characters = Characters([], np.full(len(entities.heads), NOWHERE))
    speaker = addressee = Voice(*np.zeros((3, 0), int))
    if settings.characters:
        characters = find_characters(revision, roles)
        follow_names(revision, roles, characters)
    if settings.speakers:
        follow_labels(revision, roles)
        follow_calls(revision, roles)
        follow_narrators(revision, roles)
        if len(roles.dialogue):
            speaker, addressee = follow_quotations(revision, roles, characters.named >= 0)
    is_whole_step = settings.characters and settings.speakers
    found = stories(roles, entities.entity, characters, speaker, addressee) if is_whole_step else []
    revision.finish()
    return found
