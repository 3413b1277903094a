"""`Run.shared` across checks and worker processes."""

from predictive.checks.runner import RunOptions, reuse_backend, run_checks


def test_shared_simulation_runs_once_and_invalidates_every_user(builder):
    builder.write("gain", "1")
    builder.write(
        "world.py",
        "def simulate(rng, n, size=1):\n    print(size, file=open('log', 'a'))\n"
        "    return int(open('gain').read())",
    )
    for name, arguments in {"a": "", "b": ", size=1", "c": ", size=2"}.items():
        body = f"import world\ngain = run.shared(world.simulate{arguments})"
        builder.write_checks(builder.format_check(name, body), file=name)
    builder.run_checks(jobs=2)
    assert sorted((builder.root / "log").read_text().split()) == ["1"] * 8 + ["2"] * 8  # per call
    builder.write("gain", "0")
    assert builder.find_reruns() == dict.fromkeys("abc", ("unsupported", "gain changed"))


LOGGING_WORLD = """
GAIN = 1

def train(rng, n, rules=None):
    print("train", file=open("log", "a"))
    return GAIN

def probe(rng, n, trial, shared):
    print("probe", file=open("log", "a"))
    return shared(train) * trial
"""


def read_log(builder):
    return sorted((builder.root / "log").read_text().split())


def test_shared_simulation_builds_on_another(builder):
    builder.write("world.py", LOGGING_WORLD)
    body = "import world\ngain = run.shared(world.probe, trial={}, shared=run.shared)"
    trials = {"a": 1, "b": 1, "c": -1}
    builder.write_checks(
        *(builder.format_check(name, body.format(t), "batch=256") for name, t in trials.items())
    )
    verdicts = [result.verdict for result in builder.run_checks(jobs=2).values()]
    assert verdicts == ["supported", "supported", "unsupported"]
    assert read_log(builder) == ["probe", "probe", "train"]


def test_shared_simulation_matches_equal_arguments_whatever_their_identity(builder):
    builder.write("world.py", LOGGING_WORLD)
    body = "import world\ncycle = []\ncycle.append(cycle)\ngain = run.shared(world.train, rules={})"
    rules = {"a": "[[0]] * 2", "b": "[[0], [0]]", "c": "cycle"}
    builder.write_checks(
        *(builder.format_check(name, body.format(r), "batch=256") for name, r in rules.items())
    )
    assert {result.verdict for result in builder.run_checks().values()} == {"supported"}
    assert read_log(builder) == ["train", "train"]


def test_shared_simulation_is_recomputed_after_its_module_is_edited_mid_command(builder):
    builder.write("world.py", LOGGING_WORLD)
    body = "import world\ngain = run.shared(world.train)"
    builder.write_checks(*(builder.format_check(name, body, "batch=256") for name in "abc"))
    snapshot = builder.base.create_snapshot()
    first, second, third = ([definition] for definition in snapshot.definitions)
    with reuse_backend(RunOptions(seed=0)) as options:
        results = run_checks(snapshot, first, options) + run_checks(snapshot, second, options)
        assert read_log(builder) == ["train"]
        builder.replace_text("world.py", "GAIN = 1", "GAIN = -1")
        results += run_checks(snapshot, third, options)
    assert [result.verdict for result in results] == ["supported", "supported", "unsupported"]
