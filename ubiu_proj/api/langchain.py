"""A text splitter for LangChain."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from ubiu_proj.api.splitting import CHUNK_SIZE, chunks_of
from ubiu_proj.formats.jsonl import beside
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE


class UbiuTextSplitter(TextSplitter):
    """Chunks that name what they speak of. Their metadata has `start`, `end`, `edits` and `entities`."""

    def __init__(
        self,
        chunk_size: int = CHUNK_SIZE,
        *,
        model: str | None = None,
        lang: str | None = None,
        min_confidence: float = MIN_CONFIDENCE,
        pronouns_only: bool = False,
    ) -> None:
        super().__init__(chunk_size=chunk_size, chunk_overlap=0)
        self._model, self._lang = model, lang
        self._settings = {"chunk": chunk_size, "min_confidence": min_confidence, "pronouns_only": pronouns_only}

    def _chunks(self, texts: list[str]) -> Iterator[list[tuple[str, dict[str, Any]]]]:
        return chunks_of(texts, self._model, self._lang, **self._settings)

    def split_text(self, text: str) -> list[str]:
        return [rewrite for rewrite, _ in next(self._chunks([text]))]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        return [
            Document(rewrite, metadata=deepcopy(metadata) | beside(metadata, chunk))
            for metadata, chunks in zip(metadatas or [{}] * len(texts), self._chunks(texts), strict=True)
            for rewrite, chunk in chunks
        ]
