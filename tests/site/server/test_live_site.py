import random

import pytest

import predictive
from predictive.site.server import live_site, site_loader
from predictive.site.server.layout_source import LayoutSource
from predictive.site.server.live_site import LiveSite
from tests.support.site_edits import CHECK_TEMPLATE, RandomEditor
from tests.support.site_output import ParsedHtml

RECORD_EDITS = [
    *("edit_body", "edit_title", "edit_status", "edit_fields", "edit_relations"),
    *("edit_by_adding_record", "edit_by_deleting_record", "edit_by_renaming_record"),
]


class IdleTask:
    """A background task that never runs, so that only a request changes the site."""

    is_busy, error_message = False, ""

    def __init__(self, *args, **options):
        self.schedule_count = 0

    def schedule_run(self):
        self.schedule_count += 1

    def cancel(self):
        pass

    def is_modified_during_run(self, file):
        return False


@pytest.fixture
def site_opener(monkeypatch, layout):
    """Return a function that creates a `LiveSite` without threads, which keeps check reports."""
    monkeypatch.setattr(live_site, "BackgroundTask", IdleTask)
    monkeypatch.setattr(LayoutSource, "get_layout", lambda *_: layout)
    monkeypatch.setattr(site_loader, "compute_checks_stamp", lambda *_: "settled")
    return lambda base: LiveSite(base.root, 1, lambda _: None)


def read_attributes(site, record_id):
    html = ParsedHtml(site.render_path(f"{record_id}/index.html")[0])
    return html.find_by_attribute("data-record")[0]


def test_render_path_equals_new_server_after_random_record_edits(base, site_opener, monkeypatch):
    rng = random.Random(0)
    editor, site = RandomEditor(base, rng), site_opener(base)
    site.render_path("index.html")
    directory = base.root / "records/claims"
    for name in rng.sample(RECORD_EDITS * 3, 3 * len(RECORD_EDITS)):
        paths = set(directory.glob("*.md"))
        editor.edits[name]()
        paths |= set(directory.glob("*.md"))
        site.handle_changes([f"records/claims/{path.name}" for path in paths])
        urls = ["index.html", "base.json", *(f"{path.stem}/index.html" for path in paths)]
        pages = [site.render_path(url)[0] for url in urls]
        with monkeypatch.context() as patch:  # a build looks relations up in bulk
            patch.setattr(site_loader, "_MAX_SINGLE_LOOKUP_COUNT", 0)
            new_site = site_opener(base)
            assert pages == [new_site.render_path(url)[0] for url in urls], name


def test_render_path_marks_verdict_stale_before_event_arrives(base, site_opener):
    base.write_record("CLAIM-1")
    base.write(".hidden/level.txt", "2")
    base.write(
        "checks/level.py", CHECK_TEMPLATE.format(docstring="").replace("level.t", ".hidden/level.t")
    )
    results = predictive.open(base.root).accept(jobs=1).report.results
    site = site_opener(base)
    site._results = results
    assert read_attributes(site, "CLAIM-1")["data-stale"] == "false"
    base.write(".hidden/level.txt", "0")
    assert read_attributes(site, "CLAIM-1")["data-stale"] == "true"
    assert site._check_task.schedule_count == 2


def test_get_layout_renders_authored_pages_only_on_request(base):
    base.write("site/index.md", "The introduction.")
    base.write("site/guide.md", "# Guide\n\nThe aqueduct.")
    source = LayoutSource(base.root)
    draft = source.get_layout("index.html")
    assert "The introduction." in draft.intro_html
    assert b"aqueduct" not in draft.files["guide/index.html"]
    complete = source.get_layout("guide/index.html")
    assert b"aqueduct" in complete.files["guide/index.html"]
    assert (draft.shell, draft.authored_pages) == (complete.shell, complete.authored_pages)
    assert source.get_layout("index.html") is complete


def test_render_path_follows_record_that_check_names_but_does_not_target(base, site_opener):
    base.write_record("CLAIM-1")
    phenomenon_path = base.write_record("CLAIM-2")
    source = CHECK_TEMPLATE.format(docstring="A level.")
    base.write("checks/level.py", source.replace("exact=", "phenomenon='CLAIM-2', exact="))
    base.write("level.txt", "2")
    assert predictive.open(base.root).accept(jobs=1).passed
    site = site_opener(base)
    before = read_attributes(site, "CLAIM-1")
    phenomenon_path.unlink()
    site.handle_changes(["records/claims/CLAIM-2.md"])
    assert (
        before != read_attributes(site, "CLAIM-1") == read_attributes(site_opener(base), "CLAIM-1")
    )


def test_render_path_omits_excluded_record_after_search_update(base, site_opener, monkeypatch):
    monkeypatch.setattr("predictive.site.incremental.publish_search_index", lambda *_: 0)
    monkeypatch.setattr(LayoutSource, "get_complete_layout", lambda self: self.get_layout(""))
    base.run_git("init")
    base.write_record("CLAIM-1")
    base.write_record("CLAIM-2")
    site = site_opener(base)
    assert site.render_path("CLAIM-2/index.html")[0]
    base.write(".git/info/exclude", "CLAIM-2.md")
    site._update_search_index(lambda: None)
    assert site.render_path("CLAIM-2/index.html")[0] is None


@pytest.mark.parametrize("is_outside", [True, False], ids=["outside", "ignored"])
def test_render_path_marks_verdict_stale_after_edit_to_unlocked_input(
    base, site_opener, tmp_path_factory, is_outside
):
    path = (tmp_path_factory.mktemp("data") if is_outside else base.root) / "level.txt"
    path.write_text("2", encoding="utf-8")
    base.write(".gitignore", "level.txt")
    base.write_record("CLAIM-1")
    source = CHECK_TEMPLATE.format(docstring="A level.")
    base.write("checks/level.py", source.replace("level.txt", path.as_posix()))
    assert predictive.open(base.root).accept(jobs=1).passed
    site = site_opener(base)
    site._results = predictive.open(base.root).check(jobs=1).results
    assert read_attributes(site, "CLAIM-1")["data-stale"] == "false"
    path.write_text("0", encoding="utf-8")
    assert read_attributes(site, "CLAIM-1")["data-stale"] == "true"
    assert site._check_task.schedule_count == 2
