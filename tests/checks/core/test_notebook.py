"""`run.notebook`, in a real kernel."""

import nbformat
import numpy as np
import pytest

from predictive import Run
from predictive.checks.core.errors import CheckError

pytest.importorskip("nbclient")


def write_notebook(path, *sources, tags=("parameters",)):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    cells[0].metadata.tags = list(tags)
    kernel = {"name": "another-machine", "display_name": "Python", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def test_notebook_receives_parameters_and_returns_variables(tmp_path):
    (tmp_path / "offset.txt").write_text("10")
    path = write_notebook(
        tmp_path / "fit.ipynb",
        "seed, n, rate, shape, cap = 0, 1, 0.1, None, 0",
        "import os, numpy as np\nos.system('echo noise')\nassert shape == (1,) and cap == np.inf",
        "draws = np.random.default_rng(seed).random(n) * rate + int(open('offset.txt').read())",
        "flags = [np.True_] * n\njson = globals = None",
    )
    original, run = path.read_bytes(), Run(3, params={"rate": 2.0, "shape": (1,)})
    values = run.notebook(path, outputs=["draws", "flags"], cap=np.inf)
    expected = np.random.default_rng(run.seed).random(3) * 2 + 10
    assert values["draws"].tolist() == expected.tolist()
    assert values["flags"].dtype == bool
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("source", "tags", "expected"),
    [
        ("1 / 0", ["parameters"], "In cell 2: ZeroDivisionError"),
        ("pass", ["parameters"], "does not define accuracy"),
        ("accuracy = 1", [], "No code cell has the tag `parameters`"),
    ],
)
def test_notebook_explains_a_failure(tmp_path, source, tags, expected):
    path = write_notebook(tmp_path / "fit.ipynb", "n = 1", source, tags=tags)
    with pytest.raises(CheckError, match=expected):
        Run(1).notebook(path, outputs=["accuracy"])


def test_notebook_rejects_a_parameter_named_seed():
    with pytest.raises(CheckError, match="`seed` collides"):
        Run(1).notebook("fit.ipynb", outputs=["accuracy"], seed=1)


def test_notebook_above_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.ipynb").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(CheckError, match="limit of 100 MB"):
        Run(1).notebook(tmp_path / "huge.ipynb", outputs=["accuracy"])
