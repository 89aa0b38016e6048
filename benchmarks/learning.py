"""How bundled models improve as corrected documents are learned one by one."""

from common import Corpus, arguments, conll, show
from universal import wordless

from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model_file import load_model
from ubiu_proj.training.learning import learn


def curve(title, model, language, lessons, others, steps):
    rows, learned = [], 0
    for step in steps:
        before = model
        for document in lessons[learned:step]:
            model = learn(Resolver(model, language, force=True), [document])
        latest = lessons[learned:step]
        own = [conll(m, language, latest) if latest else None for m in (before, model)]
        rows.append([step, *own, *(conll(model, language, documents) for documents in others.values())])
        learned = step
    show(title, ["documents learned", "the newly learned, before", "after", *others], rows)


given = arguments(__doc__)
gum, hungarian = Corpus(given.corpora / "en_gum"), Corpus(given.corpora / "hu_korkor")
# The bundled model has seen all of train, and dev has two documents a genre. Speech is the largest group of genres.
dev = gum.read("dev")
speech = [d for d in dev if d.name.split("_")[1] in ("conversation", "court", "interview", "podcast", "speech", "vlog")]
rest = {"other speech": speech[1::2], "other genres": [d for d in dev if d not in speech]}
curve("English, spoken genres", load_model(model_path("en")), gum.language, speech[::2], rest, (0, 1, 2, 4, 6))
new_language = wordless(given.corpora, "hu")[0]
curve(
    "The universal model, trained without Hungarian",
    new_language,
    hungarian.language,
    hungarian.read("train"),
    {"dev": hungarian.read("dev")},
    (0, 5, 20, 75),
)
