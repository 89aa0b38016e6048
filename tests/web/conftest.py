import threading
from pathlib import Path

import pytest
from werkzeug.serving import make_server

from ubiu_proj.formats import conllu
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.web.app import LOOPBACK, create_app
from ubiu_proj.web.opening import read_sources
from ubiu_proj.web.session import Session

from ..helpers import STORY, parse, with_chains


@pytest.fixture(scope="session")
def resolver(small_model):
    return load_resolver(small_model, "en", force=True)


@pytest.fixture
def story(ubiu):
    chains = [0, 5, 8], [(2, 3), 10, (22, 23)], [16, 20, 26]
    Path("story.conllu").write_text(conllu.write(with_chains(parse(STORY.read_text()), *chains), 1))
    return "story.conllu"


@pytest.fixture
def server(resolver, story):
    server = make_server(
        LOOPBACK, 0, create_app(Session(resolver, read_sources(story, "out.conllu")), "secret"), threaded=True
    )
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield server
    server.shutdown()
