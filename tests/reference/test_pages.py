"""The reference pages and the glossary agree with the package and with the rest of the manual."""

import re

import pytest
from markdown.extensions.toc import slugify

import predictive
from tests.reference.pages import load_package, render_pages
from tests.support.manual import read_page
from tests.test_public_interface import MODEL_NAMES, PYTHON_NAMES


@pytest.fixture(scope="module")
def pages():
    return render_pages(load_package())


def list_anchors(text):
    headings = re.findall(r"^#+ (.*?)(?: \{#(.*)\})?$", text, re.MULTILINE)
    return {anchor or slugify(title, "-") for title, anchor in headings}


def test_render_pages_equals_committed_pages(pages):
    outdated_names = [name for name, text in pages.items() if read_page(name) != text]
    assert not outdated_names, "A docstring has changed. Run `python -m tests.reference`."


def test_render_pages_includes_every_public_name(pages):
    assert {*predictive.__all__, *PYTHON_NAMES} <= list_anchors(pages["python-reference"])
    model_names = {f"{module}.{name}" for module, names in MODEL_NAMES.items() for name in names}
    unlisted_names = model_names - list_anchors(pages["model-reference"])
    assert unlisted_names == {"active_inference.tmaze.LEFT"}  # `location` describes it


def test_render_pages_shows_default_values_and_links_result_types(pages):
    text = pages["python-reference"]
    assert "timeout=600.0" in text and "`Run(n=256, *, seed=0, params=None)`" in text
    assert "`Base.diff(ref)` → [BaseDiff](#BaseDiff)" in text
    assert "| `high` | The ends of the interval." in text


@pytest.mark.parametrize("name", ["glossary", "python-reference", "model-reference"])
def test_page_links_lead_to_existing_headings(name):
    links = re.findall(r"\]\((?:([\w-]+)\.md)?(?:#([\w.-]+))?\)", read_page(name))
    broken_links = [
        (page, anchor)
        for page, anchor in links
        if anchor not in {"", *list_anchors(read_page(page or name))}
    ]
    assert links and broken_links == []
