"""The files that the explorer loads on a static host."""

import gzip
import html
import json
import re

import predictive
from predictive.site.pages.explorer import Explorer


def read_points(site_directory, name):
    """Return the content of each point's file of the check `name`, by its setting."""
    directory = site_directory / "checks" / name
    page = (directory / "index.html").read_text(encoding="utf-8")
    config = json.loads(html.unescape(re.search(r"data-explorer='([^']*)'", page)[1]))
    return {
        tuple(point["setting"]): (directory / point["file"]).read_text(encoding="utf-8")
        for point in config["points"]
        if point["file"]
    }


def test_point_files_are_small_and_have_both_conditions(explorer_site):
    for content in read_points(explorer_site, "bridge_stands").values():
        assert len(gzip.compress(content.encode())) < 6000
        [[main], [control]] = json.loads(content)["series"]
        assert main["title"] == control["title"] == "Sag"


def test_error_point_has_no_error_text(explorer_site):
    point = json.loads(read_points(explorer_site, "short_span_is_stiff")[0.0,])
    assert point["verdict"] == "error" and "ValueError" in point["html"]
    for file in (explorer_site / "checks").rglob("*.*"):
        assert b"PRIVATE-TEXT" not in file.read_bytes(), file


def test_data_point_has_only_aggregate_series(explorer_site):
    [content] = read_points(explorer_site, "surveyed_bridges_are_old").values()
    point = json.loads(content)
    [[scatter, curve]] = point["series"]
    assert scatter is None and curve["lines"][0]["low"] is None
    assert "30 bridges" in point["html"] and "single observations" in point["html"]


def test_gauge_scale_is_same_at_each_point(explorer_site):
    points = map(json.loads, read_points(explorer_site, "deck_has_margin").values())
    assert len({re.search(r'class="region" style="[^"]*"', p["html"])[0] for p in points}) == 1


def test_rebuild_renders_no_unchanged_point(explorer_copy, site_builder, monkeypatch):
    site_builder(explorer_copy)
    explorer_copy.write_record("CLAIM-1", title="Reworded")
    monkeypatch.setattr(Explorer, "serialize_point", lambda *_: "rendered again")
    points = read_points(site_builder(explorer_copy).destination, "bridge_stands")
    assert points and "rendered again" not in points.values()


def test_outdated_sweep_has_no_points(explorer_copy, site_builder):
    destination = site_builder(explorer_copy).destination
    file = explorer_copy.root / "checks" / "bridges.py"
    file.write_text(file.read_text().replace("60 if braced", "70 if braced"))
    site_builder(explorer_copy)
    assert read_points(destination, "bridge_stands") == {}
    assert not list(destination.glob("checks/bridge_stands/points/*"))


def test_build_publishes_cached_sweep_of_manual_check(explorer_copy):
    base = predictive.open(explorer_copy.root)
    base.sweep("wind_tunnel_agrees", jobs=1)
    assert list(read_points(base.build(jobs=1).destination, "wind_tunnel_agrees")) == [(2,), (3,)]
