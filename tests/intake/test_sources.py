"""The `add` command with vaults: directories, links, images and foreign front matter."""

import base64
import json
from unittest.mock import create_autospec

import pytest

from predictive.errors import PredictiveError
from predictive.intake import sources
from predictive.intake.add import add
from predictive.intake.record_batch import RecordBatch
from predictive.records.comments import strip_comments
from tests.support.base import TemporaryBase
from tests.support.intake import add_source, find_errors, read_files


@pytest.fixture
def vault(tmp_path):
    vault = TemporaryBase(tmp_path / "vault")
    vault.write(".obsidian/settings.md", "Not a note")
    return vault


def read_readings(base):
    """Return the id and body of each reading, by title."""
    catalog = base.open_catalog()
    headers = (header for header in catalog.headers.values() if header.kind == "NOTE")
    return {header.title: (header.id, catalog.read_body(header.id).strip()) for header in headers}


@pytest.mark.parametrize(
    ("link", "label"),
    [
        ("[[Habit loop]]", "Habit loop"),
        ("[[habit LOOP|the loop]]", "the loop"),
        ("[[z/Habit loop.md#Cue\\|the cue]]", "the cue"),
        ("![[Routine]]", "Routine"),
        ("[the loop](z/Habit%20loop.md)", "the loop"),
    ],
)
def test_add_links_notes_of_directory(base, vault, link, label):
    vault.write("a.md", f"See {link}, not `{link}`.")
    vault.write("z/Habit loop.md", "---\naliases: [Routine]\nsource: '[[a]]'\n---\nBack to [[a]].")
    assert add(base.open_catalog(), [vault.root]).warnings == ()
    assert read_readings(base) == {
        "a": ("NOTE-001", f"See [{label}](NOTE-002.md), not `{link}`."),
        "Habit loop": ("NOTE-002", "Back to [a](NOTE-001.md)."),
    }
    assert base.open_catalog().get_fields("NOTE-002")["source"] == ["NOTE-001"]
    assert base.open_catalog().get_mentions()["NOTE-001"] == ["NOTE-002"]


@pytest.mark.parametrize("is_obsidian", [True, False])
def test_add_skips_edited_note_of_directory(base, tmp_path, is_obsidian):
    vault = TemporaryBase(tmp_path / "notes")
    vault.write(".obsidian/app.json" if is_obsidian else ".hidden", "{}")
    vault.write("a b.md", "First")
    add(base.open_catalog(), [vault.root])
    vault.write("a b.md", "# Retitled\n\nRewritten")
    vault.write("a-b.md", "See [[a b]].")
    (skipped,) = add(base.open_catalog(), [vault.root]).skipped
    assert (skipped.held, skipped.reason[:13]) == ("NOTE-001", "changed since")
    assert read_readings(base) == {
        "a b": ("NOTE-001", "First"),
        "a-b": ("NOTE-002", "See [a b](NOTE-001.md)."),
    }
    assert add(base.open_catalog(), [vault.root / "a b.md"]).added[0].title == "Retitled"


def test_add_omits_template_directory_of_vault(base, vault):
    vault.write(".obsidian/templates.json", '{"folder": "Meta/Templates"}')
    vault.write("Meta/Templates/Paper.md", "# {{title}}\n\nSummary")
    vault.write("Meta/Index.md", "Text")
    add(base.open_catalog(), [vault.root])
    assert list(read_readings(base)) == ["Index"]


def test_add_extends_vault_without_duplicating_notes(base, vault):
    vault.write("x/Loop.md", "Stub")
    vault.write("y/Loop.md", "Other [[Missing]]")
    vault.write("y/Stub.md", "Stub")
    (warning,) = add(base.open_catalog(), [vault.root]).warnings
    assert "[[Missing]]" in warning.message
    vault.write("y/New.md", "[[Loop]]")
    assert len(add(base.open_catalog(), [vault.root]).skipped) == 3
    assert read_readings(base)["New"] == ("NOTE-004", "[Loop](NOTE-002.md)")


@pytest.mark.parametrize("is_directory", [True, False])
def test_add_skips_unreadable_notes_among_others(base, vault, is_directory):
    table = "| id | claim |\n|---|---|\n| C1 | a |\n| C1 | b |"
    contents = {"a.md": "Text", "empty.md": "", "latin.md": b"\xe9", "rows.md": table}
    paths = [vault.write(name, content) for name, content in contents.items()]
    result = add(base.open_catalog(), [vault.root] if is_directory else paths)
    assert [record.id for record in result.added] == ["NOTE-001", "LIT-001"]
    for skipped, reason in zip(result.skipped, ("no text", "--encoding", "C1"), strict=True):
        assert reason in skipped.reason


def test_add_skips_private_and_foreign_files_of_directory(base, vault, tmp_path):
    vault.write("a.md", "---\npublish: false\n---\nsecret")
    vault.write("b.canvas", "secret")
    (tmp_path / "outside.md").write_text("secret")
    (vault.root / "c.md").symlink_to(tmp_path / "outside.md")
    assert len(add(base.open_catalog(), [vault.root]).skipped) == 3
    assert read_files(base.root) == {}


@pytest.mark.parametrize("limit", ["MAX_ENTRY_COUNT", "MAX_TOTAL_BYTES"])
def test_add_rejects_directory_over_limit(base, vault, monkeypatch, limit):
    vault.write("a.md", "Text")
    vault.write("b.md", "Text")
    monkeypatch.setattr(sources, limit, 1)
    with pytest.raises(PredictiveError, match="the limit of"):
        add(base.open_catalog(), [vault.root])


def test_add_omits_image_over_limit(base, vault):
    vault.write("a.md", "![A plot](huge.png)")
    with vault.write("huge.png", "").open("r+b") as file:
        file.truncate(20_000_001)
    warnings = add(base.open_catalog(), [vault.root]).warnings
    assert any("limit of 20 MB" in warning.message for warning in warnings)
    assert not list(base.root.rglob("*.png"))


def test_add_validates_vault_once_despite_invalid_statuses(base, vault, monkeypatch):
    vault.write("a.md", "---\nstatus: in-progress\n---\nText")
    commit_mock = create_autospec(RecordBatch.commit, side_effect=RecordBatch.commit)
    monkeypatch.setattr(RecordBatch, "commit", commit_mock)
    [warning] = add(base.open_catalog(), [vault.root]).warnings
    assert "`status` is kept as a comment" in warning.message and commit_mock.call_count == 1


@pytest.mark.parametrize(
    "image",
    [
        "![[my fig (1).png]]",
        "![[media/My Fig (1).PNG|300]]",
        "![a](<../media/my fig (1).png>)",
        '![a](../media/my%20fig%20(1).png "Title")',
        "![a][Fig]\n\n[fig]: </media/my fig (1).png>",
        '<img width="9" src="../media/my fig (1).png">',
    ],
)
def test_add_copies_image_in_any_syntax(base, vault, image):
    vault.write("media/my fig (1).png", b"image")
    vault.write("media/private.png", b"private")
    note = vault.write("notes/a.md", f"%%![[private.png]]%%\n\n{image}")
    assert add(base.open_catalog(), [note]).warnings == ()
    (path,) = base.root.rglob("*.png")
    assert path.read_bytes() == b"image"
    assert f"](figures/{path.name}" in base.open_catalog().read_body("NOTE-001")


def test_add_warns_of_missing_image(base):
    (warning,) = add_source(base, "a.md", "![[absent.png]]").warnings
    assert "'absent.png' was not copied" in warning.message


@pytest.mark.parametrize(
    "entry",
    [
        "status: in-progress",
        "status: [Read, Unread]",
        "version: '1.2'",
        "source: '[[x]]'",
        "date: last week",
        "answers: CLAIM-001",
        "topic: a: b",
        "created: {{date}} x",
    ],
)
def test_add_keeps_invalid_front_matter_as_comment(base, entry):
    base.write_record("CLAIM-001")
    (warning,) = add_source(base, "a.md", f"---\ntags: [x]\n{entry}\n---\nText").warnings
    catalog = base.open_catalog()
    body, fields = catalog.read_body("NOTE-001"), catalog.get_fields("NOTE-001")
    assert "kept as a comment" in warning.message
    assert f"<!-- {entry.partition(':')[0]}:" in body
    assert (strip_comments(body).strip(), fields["tags"]) == ("Text", ["x"])
    assert find_errors(catalog) == []


def test_add_rejects_invalid_option_for_note(base):
    with pytest.raises(PredictiveError, match="Did you mean Read"):
        add_source(base, "a.md", "---\nstatus: Unread\n---\nText", fields={"status": "Raed"})


@pytest.mark.parametrize(
    "entry", ["DOI: https://doi.org/10.5555/A", "citekey: Ito20", "citation-key: '@ito20'"]
)
def test_add_attaches_note_to_work_in_its_front_matter(base, vault, entry):
    vault.write("a.md", f"---\n{entry}\n---\nText")
    vault.write("z.bib", "@misc{Ito20, title={Habits}, doi={10.5555/a}}")
    assert len(add(base.open_catalog(), [vault.root]).added) == 2
    assert len(add_source(base, "b.md", f"---\n{entry}\n---\nMore").added) == 1
    catalog = base.open_catalog()
    assert {catalog.get_fields(f"NOTE-00{number}")["paper"] for number in (1, 2)} == {"LIT-001"}


def test_add_preserves_markdown_without_heading(base):
    text = "Summary\n\na | b\n--|--\n1 | 2\n\n* one\n  * two\n\nShort line\nx = f(y)"
    add_source(base, "a.md", text)
    assert base.open_catalog().read_body("NOTE-001").strip() == text


@pytest.mark.parametrize("header", ["---\ntitle: Bandits\n---", "title: Bandits"])
def test_add_reads_title_cell_and_attachment_tag_of_notebook(base, header):
    attachments = {"a b.png": {"image/png": base64.b64encode(b"png").decode()}}
    source = '<img src="attachment:a%20b.png" alt="Plot">'
    cells = [
        {"cell_type": "raw", "source": header, "metadata": {}},
        {"cell_type": "markdown", "source": source, "attachments": attachments, "metadata": {}},
    ]
    add_source(base, "a.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    (path,) = base.root.rglob("*.png")
    assert read_readings(base) == {"Bandits": ("NOTE-001", f"![Plot](figures/{path.name})")}
