import pickle

import pytest

import ubiu_proj

from ..needs import needs_encoder, needs_module
from ..test_docs import blocks

pytestmark = needs_module("spacy", "en_core_web_md")
TEXT = "Maria bought a new lamp in Leeds. She put it on a desk.\n\n\n"


@pytest.fixture(scope="module")
def chunks():
    return ubiu_proj.load("en").resolve(TEXT).to_dict(chunk=45)["chunks"]


@needs_module("langchain_text_splitters")
def test_langchain(chunks):
    from langchain_core.documents import Document

    from ubiu_proj.api.langchain import UbiuTextSplitter

    splitter = pickle.loads(pickle.dumps(UbiuTextSplitter(45, model="en")))
    given = [Document(TEXT, metadata={"source": "a"}), Document(" "), Document(TEXT, metadata={"end": "mine"})]
    documents = splitter.transform_documents(given)
    assert [document.page_content for document in documents] == splitter.split_text(TEXT) * 2
    assert documents[1].page_content == chunks[1]["text"].strip() and documents[1].page_content.startswith("Maria put")
    assert {**documents[1].metadata, "text": chunks[1]["text"]} == {"source": "a", **chunks[1]}
    assert "Maria" in [entity["name"] for entity in documents[1].metadata["entities"]]
    assert documents[3].metadata["end"] == "mine" and documents[3].metadata["ubiu_end"] == chunks[1]["end"]


@needs_module("llama_index")
def test_llama_index(chunks):
    from llama_index.core import Document, MockEmbedding, VectorStoreIndex
    from llama_index.core.ingestion import IngestionPipeline

    from ubiu_proj.api.llama_index import UbiuNodeParser

    parser = UbiuNodeParser(chunk_size=45, model="en")
    document = Document(text=TEXT, metadata={"source": "a"})
    first, second = IngestionPipeline(transformations=[pickle.loads(pickle.dumps(parser))]).run(documents=[document])
    assert {**second.metadata, "text": chunks[1]["text"]} == {"source": "a", **chunks[1]}
    assert second.get_content("embed") == f"source: a\n\n{chunks[1]['text'].strip()}"
    assert TEXT[second.start_char_idx : second.end_char_idx].strip() == "She put it on a desk."
    assert second.prev_node.node_id == first.node_id and second.ref_doc_id == document.id_
    index = VectorStoreIndex([first, second], embed_model=MockEmbedding(4))
    assert all(found.metadata["entities"] for found in index.as_retriever().retrieve("Maria"))


@needs_encoder
@needs_module("langchain_text_splitters", "llama_index")
@pytest.mark.parametrize("code", blocks("docs/pipelines.md", "python"), ids=["langchain", "llama_index"])
def test_the_manuals_examples(code, capsys):
    exec(code, {})
    assert code.rpartition("# ")[2] in capsys.readouterr().out
