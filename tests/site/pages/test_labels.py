"""Labels on the pages of a site that is built from the lock alone."""

import shutil

import predictive
from tests.support.site_output import read_page

LABEL = "agents that <i>win</i> *at* `once` {{check:a.b}} $x$"
CHECK_SOURCE = f"""\
import numpy as np
from predictive import above, check

@check(
    "CLAIM-1", predicts={{"has_won": above(0.9)}}, control={{"skill_level": 0}}, seeds=8,
    rerun="manual", labels={{"has_won": {LABEL!r}}},
)
def game(run, skill_level=1):
    return {{"has_won": np.full(run.n, skill_level > 0)}}
"""


def test_site_from_lock_shows_labels_as_text(base, site_builder):
    base.write_record("CLAIM-1", "They won in {{check:game.has_won}} of games.")
    base.write("checks/games.py", CHECK_SOURCE)
    assert predictive.open(base.root).accept("game", jobs=1).passed
    shutil.rmtree(base.root / ".predictive")
    site_directory = site_builder(base).destination
    texts = {
        url: read_page(site_directory, url).remove_elements("script", "pre").text
        for url in ("CLAIM-1", "checks", "checks/game")
    }
    for text in texts.values():
        assert f"The share of {LABEL}, predicted to be above 90%, came out at 100%" in text
        assert text.count("shows how far chance may have moved a result") == 1
    assert "They won in 100% (63% to 100%) of games." in texts["CLAIM-1"]
    assert "has_won" not in texts["CLAIM-1"] + texts["checks"]
    assert "Technical reason and remedy" in texts["checks/game"]
    assert "Undecided: has_won is 1" in texts["checks/game"]
