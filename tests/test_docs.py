"""The manual's examples run, its links lead somewhere, and it covers every finding."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from mcdiag.findings import TITLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    needs = [re.match(r"# needs: (.+)", block) for block in blocks]
    return [
        block
        for block, need in zip(blocks, needs, strict=True)
        if not need or all(map(find_spec, re.findall(r"\w+", need[1])))
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in examples(page):
        exec(compile(block, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_code_is_documented():
    text = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    assert [code for code in TITLES if f"`{code}`" not in text] == []
