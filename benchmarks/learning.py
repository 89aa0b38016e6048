"""How models that have seen no Hungarian improve as corrected documents are learned, and how long that takes."""

import time

from build_models import without_language
from common import TIERS, arguments, conll, open_resolver, show
from material import Material

from ubiu_proj.training.learning import learn

given = arguments(__doc__, TIERS)
material = Material(given.corpora)
hungarian, spanish = material.corpus("hu_korkor"), material.corpus("es_ancora")
for tier in given.parts:
    start_model = without_language(material, "hu", tier)
    rows, lessons = [], hungarian.read("train")
    for count in (0, 1, 5, 20, 75):
        resolver, start = open_resolver(start_model, "hu"), time.process_time()
        model = learn(resolver, lessons[:count]) if count else resolver.model
        seconds = time.process_time() - start
        own = conll(model, hungarian.language, lessons[:count]) if count else None
        rows.append(
            [count, own, *(conll(model, c.language, c.read("dev")[:30]) for c in (hungarian, spanish)), seconds]
        )
    show(tier, ["documents learned", "those documents", "hu_korkor dev", "es_ancora dev, 30 documents", "CPU s"], rows)
