import random
import shutil
import subprocess
import sys

import pytest

from predictive.site import incremental
from tests.support.site_edits import RandomEditor
from tests.support.site_output import snapshot_directory
from tests.support.site_sample import write_sample_records

FORKED_BUILD_SCRIPT = """\
import predictive
from predictive.site import incremental

incremental.MIN_ROUTES_PER_WORKER, incremental.ROUTES_PER_BATCH = 1, 3
pools, open_pool = [], incremental.open_forked_pool
incremental.open_forked_pool = lambda *arguments: pools.append(1) or open_pool(*arguments)
result = predictive.open().build(jobs=2, quick=True)
print(len(pools), result.published, *result.ignored_paths)
"""


def summarize_result(result):
    verdicts = [(check.definition.name, check.state) for check in result.report.checks]
    return result.published, result.passed, result.problems, result.ignored_paths, verdicts


@pytest.fixture
def rendered_titles(monkeypatch):
    """Return a list that collects the title of each page that is rendered."""
    titles, render_content = [], incremental.render_content

    def record_title(site, page):
        titles.append(page.title)
        return render_content(site, page)

    monkeypatch.setattr(incremental, "render_content", record_title)
    return titles


@pytest.mark.parametrize("seed", range(2))
def test_incremental_build_equals_clean_build_after_random_edits(base, site_builder, seed):
    rng = random.Random(seed)
    editor = RandomEditor(base, rng)
    site_builder(base)
    for number, name in enumerate(rng.sample(sorted(editor.edits), len(editor.edits))):
        editor.edits[name]()
        result, expected = site_builder(base), site_builder(base, f"clean/{number}")
        assert summarize_result(result) == summarize_result(expected), name
        assert expected.published
        assert snapshot_directory(result.destination) == snapshot_directory(expected.destination)
        shutil.rmtree(expected.destination)


def test_incremental_build_renders_only_affected_pages(sample_copy, site_builder, rendered_titles):
    site_builder(sample_copy)
    rendered_titles.clear()
    sample_copy.write_record("CLAIM-3", "Other words.", title="Plan", rests_on=["CLAIM-2"])
    site_builder(sample_copy)
    assert set(rendered_titles) - {"", "Worklist"} == {"CLAIM-3: Plan"}


def test_incremental_build_keeps_file_of_unchanged_page(base, site_builder):
    base.write_record("CLAIM-1")
    site_builder(base)
    before = (base.root / "build/site/CLAIM-1/index.html").stat()
    base.write_record("CLAIM-1", "<!-- A comment is not published. -->")
    site_builder(base)
    assert (base.root / "build/site/CLAIM-1/index.html").stat().st_mtime_ns == before.st_mtime_ns


def test_incremental_build_survives_corrupt_caches(base, site_builder):
    write_sample_records(base)
    base.write_record("THEORY-1", parts={"stops": "It stops."})
    expected = snapshot_directory(site_builder(base).destination)
    for path in (base.root / ".predictive").glob("site-*"):
        path.write_bytes(path.read_bytes()[:-9])
    assert snapshot_directory(site_builder(base).destination) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux renders in forked processes")
def test_forked_build_equals_serial_build(sample_copy):
    def build_in_forked_workers():
        command = [sys.executable, "-W", "error", "-c", FORKED_BUILD_SCRIPT]
        return subprocess.check_output(command, cwd=sample_copy.root, text=True).split()

    sample_copy.write(".gitignore", "private.png\n")
    sample_copy.write("records/claims/private.png", b"private")
    sample_copy.write_record("CLAIM-5", "![](private.png)")
    assert build_in_forked_workers() == ["1", "True", "records/claims/private.png"]
    sample_copy.write_record("CLAIM-2", "![](../theories/pixel.png)", status="Rejected")
    build_in_forked_workers()
    forked_site = snapshot_directory(sample_copy.root / "build/site")
    shutil.rmtree(sample_copy.root / "build")
    assert sample_copy.run_cli("build", "--quick", "--jobs", "1").returncode == 0
    assert forked_site == snapshot_directory(sample_copy.root / "build/site")

    sample_copy.write_record("CLAIM-5", "{{check:absent.measure}}")
    assert build_in_forked_workers()[:2] == ["1", "False"]


def test_incremental_build_discards_body_of_edit_reverted_after_build(
    base, site_builder, monkeypatch
):
    base.write_record("CLAIM-1", "Original words.")
    (path,) = base.root.glob("records/*/CLAIM-*1.md")
    original, compute_shard_count = path.read_text(), incremental.compute_shard_count

    def edit_after_indexing(catalog):
        path.write_text(original.replace("Original", "Temporary"))
        return compute_shard_count(catalog)

    with monkeypatch.context() as patch:
        patch.setattr(incremental, "compute_shard_count", edit_after_indexing)
        page_path = site_builder(base).destination / "CLAIM-1/index.html"
    assert "Temporary words." in page_path.read_text()
    path.write_text(original)
    site_builder(base)
    assert "Original words." in page_path.read_text()
