"""A sweep of a check whose result is cached, after its dataset has become unavailable."""

import predictive
from tests.support.datasets import CONTENT, format_entry

SOURCE = """\
import numpy as np

from predictive import above, check


@check("CLAIM-1", basis="data", predicts={"gain": above(0)}, vary={"skipped": [0, 1, 2]})
def gains(run, skipped=0):
    return {"gain": np.loadtxt(run.dataset("gains"))[skipped:]}
"""


def test_sweep_has_no_points_until_dataset_is_present(base, monkeypatch, tmp_path_factory):
    base.write_record("CLAIM-1")
    base.write_record("LIT-1")
    base.write("checks/datasets.yml", format_entry())
    base.write("checks/gains.py", SOURCE)
    data_directory = tmp_path_factory.mktemp("data")
    data_path = data_directory / "gains.csv"
    data_path.write_bytes(CONTENT)
    monkeypatch.setenv("PREDICTIVE_DATA_DIR", str(data_directory))
    assert predictive.open(base.root).accept(jobs=1).passed

    data_path.unlink()
    report = predictive.open(base.root).sweep(jobs=1)
    assert [point for sweep in report.sweeps for point in sweep.points] == []
    result = predictive.open(base.root).build(jobs=1)
    assert list(result.iter_errors()) == []
    page = (result.destination / "checks" / "gains" / "index.html").read_text()
    assert "could not run at" not in page

    data_path.write_bytes(CONTENT)
    [sweep] = predictive.open(base.root).sweep(jobs=1).sweeps
    assert [point.verdict for point in sweep.points] == ["supported"] * 3
