"""The README's examples, and the Python manual's, run as they are written."""

import re
import shlex
import shutil

import pytest

from ubiu_proj.features import registry

from .needs import REPOSITORY, needs_encoder, needs_module

needs_parser = needs_module("spacy", "en_core_web_md")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (REPOSITORY / page).read_text("utf-8"), re.S)


@pytest.fixture(autouse=True)
def examples(ubiu):
    shutil.copytree(REPOSITORY / "examples", "examples")


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(b, marks=needs_encoder, id=str(n))
        for n, b in enumerate(blocks("README.md", "console") + blocks("docs/explaining.md", "console"))
    ],
)
def test_commands_print_what_the_manual_shows(ubiu, block):
    for command, shown in re.findall(r"\$ (.*)\n((?:(?!\$).*\n)*)", block):
        assert ubiu(*shlex.split(command)[1:]).out.startswith(shown.removesuffix("...\n"))


@needs_encoder
@needs_parser
@pytest.mark.parametrize("code", blocks("README.md", "python") + blocks("docs/python.md", "python"), ids=lambda _: "")
def test_python_examples(code, capsys):
    exec(code, {})
    printed = capsys.readouterr().out
    assert printed and all(shown in printed for shown in re.findall(r"(?m)^# (.*)", code))


def test_links_between_pages_lead_somewhere():
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_manual_lists_every_named_feature():
    listed = re.findall(r"(?m)^\| \w+ \| `(\w+)` \| (.*) \|$", (REPOSITORY / "docs/features.md").read_text("utf-8"))
    registries = (registry.WORD, registry.NEIGHBOUR, registry.MENTION, registry.PAIR, registry.EDGE)
    assert sorted(listed) == sorted((name, function.__doc__) for own in registries for name, function in own.items())
