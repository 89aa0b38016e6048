"""Training the model without words on several languages."""

from common import WORK, Corpus, first_words

from ubiu_proj.config import load_config
from ubiu_proj.language.module import GENERIC, load_language
from ubiu_proj.model_file import load_model, save_model
from ubiu_proj.training import train

#: Words taken from each corpus. fr_litbank would teach that only people are mentions.
UNIVERSAL_WORDS = {
    "en_gum": 80_000,
    "es_ancora": 60_000,
    "nl_openboek": 50_000,
    "de_gerdracor": 35_000,
    "hu_korkor": 20_000,
}


def wordless(corpora, without=""):
    """Every other document is read by the generic module, which is all that most languages have."""
    names = [name for name in UNIVERSAL_WORDS if name[:2] != without]
    path, generic, parts = WORK / f"wordless-{without}.ubiu", load_language(GENERIC), []
    if not path.exists():
        for name in names:
            documents = first_words(Corpus(corpora / name).read("train"), UNIVERSAL_WORDS[name])
            parts += [(documents[::2], Corpus(corpora / name).language), (documents[1::2], generic)]
        save_model(train(parts, load_config("default").with_values({"words": False})), path)
    return load_model(path), names
