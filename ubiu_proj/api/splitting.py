"""What the splitters for LangChain and LlamaIndex share."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from ubiu_proj.api.model import load
from ubiu_proj.formats.jsonl import Record

CHUNK_SIZE = 1000
# A splitter holds only its model's name, so that it can be copied, pickled and saved with a pipeline.
_loaded = lru_cache(maxsize=2)(load)


def chunks_of(
    texts: Iterable[str], model: str | None, lang: str | None, **settings: Any
) -> Iterator[list[tuple[str, Record]]]:
    """For each text its chunks that are not blank: the rewrite, and the other keys of the chunk's record."""
    for result in _loaded(model, lang=lang).stream(texts):
        chunks = result.to_dict(**settings)["chunks"]
        yield [(text, chunk) for chunk in chunks if (text := chunk.pop("text").strip())]
