"""A node parser for LlamaIndex."""

from collections.abc import Sequence
from typing import Any

from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import build_nodes_from_splits
from llama_index.core.schema import BaseNode, MetadataMode

from ubiu_proj.api.splitting import CHUNK_SIZE, chunks_of
from ubiu_proj.formats.jsonl import PREFIX, beside
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE


class UbiuNodeParser(NodeParser):
    """Nodes that name what they speak of. Their metadata has `start`, `end`, `edits` and `entities`."""

    chunk_size: int = CHUNK_SIZE
    model: str | None = None
    lang: str | None = None
    min_confidence: float = MIN_CONFIDENCE
    pronouns_only: bool = False

    @classmethod
    def class_name(cls) -> str:
        return "UbiuNodeParser"

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        texts = [node.get_content(MetadataMode.NONE) for node in nodes]
        settings = {
            "chunk": self.chunk_size,
            "min_confidence": self.min_confidence,
            "pronouns_only": self.pronouns_only,
        }
        parsed: list[BaseNode] = []
        for parent, chunks in zip(nodes, chunks_of(texts, self.model, self.lang, **settings), strict=True):
            children = build_nodes_from_splits([rewrite for rewrite, _ in chunks], parent, id_func=self.id_func)
            for child, (_, chunk) in zip(children, chunks, strict=True):
                child.metadata = beside(parent.metadata, chunk)
                # LlamaIndex would embed these with the text, and put them in prompts.
                child.excluded_embed_metadata_keys = [*child.excluded_embed_metadata_keys, *child.metadata]
                child.excluded_llm_metadata_keys = [*child.excluded_llm_metadata_keys, *child.metadata]
            parsed += children
        return parsed

    def _postprocess_parsed_nodes(self, nodes: list[Any], parent_doc_map: dict[str, Any]) -> list[BaseNode]:
        """LlamaIndex places a node by searching for its text, which a rewrite defeats."""
        added = [{key.removeprefix(PREFIX): value for key, value in node.metadata.items()} for node in nodes]
        super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, chunk in zip(nodes, added, strict=True):
            node.start_char_idx, node.end_char_idx = chunk["start"], chunk["end"]
        return nodes
