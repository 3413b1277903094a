import os
from dataclasses import replace

import pytest

from predictive import filesystem
from predictive.site import build, stamp, tree_state
from tests.support.site_output import read_page


@pytest.fixture
def publications(monkeypatch):
    """Return a list that grows with each build that is not skipped."""
    calls, publish_snapshot = [], build._publish_snapshot
    monkeypatch.setattr(
        build, "_publish_snapshot", lambda *args: calls.append(args) or publish_snapshot(*args)
    )
    return calls


def test_build_without_changes_is_skipped_and_reports_same_result(
    sample_copy, site_builder, publications
):
    sample_copy.write_record("CLAIM-5", status="Doubtful")
    sample_copy.write_record("CLAIM-6")
    sample_copy.write(".gitignore", "CLAIM-6.md\ndata/\n")
    source = (sample_copy.root / "checks/epidemic.py").read_text(encoding="utf-8")
    sample_copy.write("checks/epidemic.py", source.replace("immune=0.5", "immune=0.8"))
    first = site_builder(sample_copy)
    sample_copy.write("data/unused.csv", "Nothing in an ignored directory is published.")
    second = site_builder(sample_copy)
    assert len(publications) == 1
    assert not first.passed and not first.report.results[-1].cached and first.ignored_paths
    assert replace(second, report=None) == replace(first, report=None)
    assert [item.state for item in second.report.checks] == [
        item.state for item in first.report.checks
    ]


def test_build_is_repeated_for_new_code_or_date(base, site_builder, publications, monkeypatch):
    site_builder(base)
    monkeypatch.setattr(stamp, "compute_build_version", lambda: "another")
    site_builder(base)
    assert len(publications) == 2


def test_build_notices_changes_to_output_directory(base, site_builder):
    base.write_record("CLAIM-1")
    site_builder(base)
    (base.root / "build/site/CLAIM-1/badge.svg").unlink()
    site_builder(base)
    assert (base.root / "build/site/CLAIM-1/badge.svg").is_file()
    base.write("build/site/poster.pdf", "mine")
    assert [site_builder(base).kept_paths for _ in range(2)] == [("poster.pdf",)] * 2


def test_build_notices_edit_within_timestamp_resolution(base, site_builder, monkeypatch):
    monkeypatch.setattr(tree_state, "_describe_metadata", lambda stat: str(stat.st_size))
    base.write_record("CLAIM-1", "Before.")
    site_builder(base)
    base.write_record("CLAIM-1", "Beyond.")
    assert "Beyond." in read_page(site_builder(base).destination, "CLAIM-1").text


def test_build_notices_check_input_outside_base(base, site_builder, tmp_path):
    (level_path := tmp_path / "level.txt").write_text("2", encoding="utf-8")
    base.write_record("CLAIM-1")
    base.write(
        "checks/level.py",
        "from predictive import above, check\n"
        "@check('CLAIM-1', predicts={'level': above(1)}, control={'gain': 0}, exact=True)\n"
        "def level_is_high(run, gain=1):\n"
        f"    return {{'level': gain * int(open({os.fspath(level_path)!r}).read())}}\n",
    )
    verdicts = []
    for text in ("2", "0"):
        level_path.write_text(text, encoding="utf-8")
        page = read_page(site_builder(base).destination, "CLAIM-1")
        verdicts.append(page.find_by_attribute("data-record")[0]["data-verdict"])
    assert verdicts == ["supported", "unsupported"]


def test_build_publishes_image_that_its_own_checks_rewrite(
    base, site_builder, tmp_path, monkeypatch
):
    monkeypatch.setattr(filesystem, "_TIMESTAMP_RESOLUTION_NS", 0)
    style_path = tmp_path / "style.txt"
    base.write_record("CLAIM-1", "![A plot](../../plot.png)")
    base.write(
        "checks/plot.py",
        "from predictive import above, check\n"
        "@check('CLAIM-1', predicts={'level': above(1)}, control={'gain': 0}, exact=True)\n"
        "def plot(run, gain=1):\n"
        "    with open('plot.png', 'w') as file:\n"
        f"        file.write(open({os.fspath(style_path)!r}).read())\n"
        "    return {'level': gain * 2}\n",
    )
    style_path.write_text("light", encoding="utf-8")
    site_builder(base)
    site_builder(base)
    style_path.write_text("dark", encoding="utf-8")
    images = (site_builder(base).destination / "images").iterdir()
    assert [image.read_bytes() for image in images] == [b"dark"]
