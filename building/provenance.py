"""What a bundled model says of its origin: credits, licences, its commit and its material's digests."""

import subprocess
from pathlib import PurePosixPath

from building.caching import ROOT, digest
from building.sources import PINNED

#: Each source's licence and credit. NOTICE has their addresses.
CREDITS = {
    "en_gum": ("CC BY and CC BY-SA (six genres)", "GUM: Zeldes (2017) and the GUM annotators"),
    "en_litbank": ("CC BY 4.0", "LitBank: Bamman, Lewke and Mansoor (2020)"),
    "en_gap": ("Apache 2.0, text CC BY-SA 3.0", "GAP: Webster, Recasens, Axelrod and Baldridge (2018)"),
    "es_ancora": ("ODbL 1.0", "AnCora-CO: Recasens and Martí (2010), CLiC, University of Barcelona"),
    "de_gerdracor": ("CC0 1.0", "GerDraCor-Coref: Pagel and Reiter (2020)"),
    "nl_openboek": ("CC BY 4.0", "OpenBoek: van Cranenburgh and van Noord (2022)"),
    "fr_litbank": ("CC BY-SA", "French LitBank: Lattice laboratory; Landragin (2016)"),
    "hu_korkor": ("CC BY 4.0", "KorKor: Vadász (2022)"),
    "en_tne": ("MIT, text CC BY 2.5", "TNE: Elazar et al. (2022)"),
    "en_craft": ("CC BY 3.0", "CRAFT: Cohen et al. (2017)"),
    "lv_fullstack": ("CC BY-SA 4.0", "FullStack: Grūzītis et al. (2018)"),
    "id_indocoref": ("MIT, text CC BY-SA", "IndoCoref: Artari et al. (2021)"),
}
TEXT_CREDITS = {
    "ntrex": ("CC BY-SA 4.0", "NTREX-128: Federmann, Kocmi and Xin (2022)"),
    "unlabelled": ("CC BY, CC BY-SA, MIT or public domain", "the unlabelled texts that NOTICE lists"),
}
#: What building writes does not count as a change to the commit.
_OUTPUTS = ("ubiu_proj/store/models",)
_SHOWN_DIGITS = 12


def commit():
    def git(*arguments):
        return subprocess.run(["git", *arguments], cwd=ROOT, check=True, capture_output=True, text=True).stdout.strip()

    changed = git("status", "--porcelain", "--", ".", *(f":!{path}" for path in _OUTPUTS))
    return git("rev-parse", "HEAD") + (", with uncommitted changes" if changed else "")


def record(sources, documents):
    """`documents` are those that training was given, with their parses and labels."""
    return {
        "commit": commit(),
        "sources": "; ".join(f"{name} {PINNED[name][:_SHOWN_DIGITS]}" for name in sorted(sources.used)),
        "material": digest(*documents),
    }


def credits(sources):
    """For the corpora and texts that were read."""
    folders = {PurePosixPath(name).parent.name for name in sources.used}
    known = {name: entry for name, entry in (CREDITS | TEXT_CREDITS).items() if name in folders}
    return {
        "corpora": ", ".join([*known, "model-labelled texts"]),
        "licence": "commercial use is allowed; " + "; ".join(f"{name} {terms}" for name, (terms, _) in known.items()),
        "credit": "; ".join(credit for _, credit in known.values()) + "; see NOTICE for the reader's material",
    }
