"""Every page shows a verdict's state wherever it shows the verdict."""

import hashlib
import json
import re
import shutil

import pytest

import predictive
from predictive.site.context import SiteContext
from predictive.site.routes import RouteTable
from tests.support.base import TemporaryBase
from tests.support.site_output import ParsedHtml
from tests.support.site_sample import CHECKS_SOURCE

RECALL_DATA = "\n".join(f"{1 + number / 7:.6f}" for number in range(20))
SPECIAL_CHECKS_SOURCE = """\
import sys

import numpy as np

from predictive import above, check, reproduce


@check("CLAIM-1", basis="data", unit="mouse", predicts={"gain": above(0)})
def recall(run):
    gain = np.loadtxt(run.dataset("recall"))
    run.series("Mean gain", [gain[:10].mean(), gain[10:].mean()], kind="bars", x=["a", "b"])
    return {"gain": gain}


@check("CLAIM-2", predicts={"y": above(0)}, control={"y": -1}, exact=True, rerun="manual")
def training(run, y=1):
    return {"y": y}


@reproduce("CLAIM-3", directory="study", outputs=["out.txt"])
def pilot(study):
    study.run([sys.executable, "run.py"])
"""


@pytest.fixture
def page_renderer(layout):
    """Return a function that renders every generated file of a base, without running checks."""

    def render_files(base):
        routes = RouteTable(SiteContext(predictive.open(base.root).standings(), layout), 0)
        paths = [path for path, _ in routes.iter_routes() if path not in layout.authored_pages]
        return {
            path: routes.render_path(path)
            for path in paths
            if path.endswith((".html", ".json", ".svg"))
        }

    return render_files


def read_text(files, url):
    return ParsedHtml(files[f"{url}/index.html"]).text


def test_loosened_bound_is_marked_in_every_file(sample_copy, page_renderer):
    sample_copy.write("checks/epidemic.py", CHECKS_SOURCE.replace("above(0.8)", "above(0.5)"))
    predictive.open(sample_copy.root).check(jobs=1)
    files = page_renderer(sample_copy)
    marked_paths = set()
    for path in filter(lambda path: path.endswith(".html"), files):
        # The history and the sweep list verdicts of other commits and settings.
        html = re.sub(r'(?s)<ul class="history">.*?</ul>|<details>.*?</details>', "", files[path])
        for tag in ParsedHtml(html).find_by_attribute("data-v"):
            if tag["data-v"] in ("supported", "partly supported"):
                assert "not accepted" in tag.get("data-state", ""), (path, tag)
                marked_paths.add(path.removesuffix("index.html"))
    assert marked_paths >= {"", "claims/", "checks/", "THEORY-1/", "NOTE-1/", "CLAIM-1/"}
    assert "partly supported (not accepted)" in files["THEORY-1/badge.svg"]
    assert "(not accepted) of runs" in read_text(files, "THEORY-1")
    assert json.loads(files["checks/immunity_stops_outbreaks/data.json"])["accepted"] is False
    for path in ("claims/rows.json", "checks/rows.json", "search/ids/0.json"):
        assert re.search(rb"supported\",\"not accepted|not accepted.*?supported", files[path])


@pytest.mark.parametrize(
    "source", [CHECKS_SOURCE.replace("@check(", "@chek("), "", "def broken(:\n"]
)
def test_lost_failing_check_still_counts_and_is_marked(sample_copy, page_renderer, source):
    sample_copy.write("checks/epidemic.py", source)
    files = page_renderer(sample_copy)
    assert re.search(r"unsupported \(.*(stale|not accepted)", files["CLAIM-1/badge.svg"])
    assert 'data-at-risk="true"' in files["CLAIM-3/index.html"]
    home_text = ParsedHtml(files["index.html"]).text
    assert home_text.index("Half is enough") < home_text.index("What held")


def test_unreadable_failing_premise_keeps_dependents_at_risk(sample_copy, page_renderer):
    sample_copy.write("records/claims/CLAIM-1.md", "---\ntitle: [\n---\n")
    files = page_renderer(sample_copy)
    assert "At risk" in read_text(files, "CLAIM-3")
    assert 'href=""' not in files["CLAIM-2/index.html"]


def test_check_page_lists_bound_changed_after_first_acceptance(sample_copy, page_renderer):
    url = "checks/half_is_enough"
    assert "first accepted" not in read_text(page_renderer(sample_copy), url)
    sample_copy.write("checks/epidemic.py", CHECKS_SOURCE.replace("below(1)", "below(2)"))
    assert predictive.open(sample_copy.root).accept(jobs=1).passed
    text = read_text(page_renderer(sample_copy), url)
    assert "Changed after a result was first accepted" in text
    assert "below 1 → below 2" in text


def test_clone_shows_absent_data_manual_check_and_study(base, page_renderer, tmp_path, monkeypatch):
    base.write_record("LIT-1")
    for number in (1, 2, 3):
        base.write_record(f"CLAIM-{number}")
    base.write_record("CLAIM-4", rests_on=["CLAIM-3"])
    data_file = TemporaryBase(tmp_path / "data").write("recall.csv", RECALL_DATA)
    digest = hashlib.sha256(data_file.read_bytes()).hexdigest()
    entry = f"url: 'https://example.invalid/recall.csv', sha256: '{digest}', license: CC-BY-4.0"
    base.write("checks/datasets.yml", f"recall: {{{entry}, source: LIT-1}}\n")
    base.write("checks/special.py", SPECIAL_CHECKS_SOURCE)
    base.write("study/run.py", "open('out.txt', 'w').write('2')")
    base.write("study/out.txt", "1")
    base.run_git("init")
    base.run_git("add", ".")
    monkeypatch.setenv("PREDICTIVE_DATA_DIR", str(data_file.parent))
    assert predictive.open(base.root).accept("recall", "training", "pilot", jobs=1).passed
    monkeypatch.delenv("PREDICTIVE_DATA_DIR")
    shutil.rmtree(base.root / ".predictive")

    files = page_renderer(base)

    text = read_text(files, "checks/recall")
    for phrase in ("supported unverified", "across 20 mice", "recall, from LIT-1 CC-BY-4.0"):
        assert phrase in text
    assert "data-plot" in files["checks/recall/index.html"]
    assert "1.142" not in files["checks/recall/data.json"]
    assert "CI did not rerun it" in read_text(files, "CLAIM-2")
    assert "Whether its study reruns Pilot differs" in read_text(files, "CLAIM-3")
    assert "The first differences" in read_text(files, "checks/pilot")
    assert "committed <code>1</code>, now <code>2</code>" in files["checks/pilot/index.html"]
    assert "`" not in read_text(files, "checks/pilot") + read_text(files, "CLAIM-3")
    assert "seed" not in ParsedHtml(files["checks/pilot/index.html"]).remove_elements("pre").text
    assert "CLAIM-3 not reproduced" in read_text(files, "CLAIM-4")
    assert predictive.open(base.root).build(jobs=1).passed
