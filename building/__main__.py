"""Rebuild what UBIU bundles. Each step builds on those before it; docs/models.md says what they need."""

import argparse
import logging
from pathlib import Path

from building import fast, readers, tables
from building.sources import Sources
from building.word_lists.writing import write_lists
from ubiu_proj.store.bundled import FOLDER
from ubiu_proj.store.model_file import save_model

USUAL_STEPS = ("lists", *readers.READERS, *fast.RECIPES, "tables")
STEPS = ("distil", *USUAL_STEPS)


def main():
    parser = argparse.ArgumentParser("python -m building", description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds corpora, texts and reader")
    parser.add_argument("steps", nargs="*", default=USUAL_STEPS, help=f"only some of: {', '.join(STEPS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - set(STEPS):
        parser.error(f"unknown step '{min(unknown)}'; choose from {', '.join(STEPS)}")
    logging.basicConfig(level=logging.ERROR)
    for step in sorted(set(arguments.steps), key=STEPS.index):
        print(step, flush=True)
        sources = Sources(arguments.folder)
        if step == "lists":
            write_lists()
        elif step == "tables":
            tables.refit(sources)
        elif step == "distil":
            _bundle(readers.BUILT_FIRST, readers.build(readers.BUILT_FIRST, sources, distil=True))
        else:
            _bundle(step, (readers if step in readers.READERS else fast).build(step, sources))


def _bundle(name, model):
    save_model(tables.with_tables(model), FOLDER / f"{name}.ubiu")
    print(" ", model.about.get("score") or model.about["memory from"], flush=True)


if __name__ == "__main__":
    main()
