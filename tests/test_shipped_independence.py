"""Independence of the replicates in one call, which a shipped check asserts by setting `batch`.

Each replicate draws from a generator of its own. If its values stay the same when it moves to
another index and every other replicate is replaced, they are a function of its own draws alone.
"""

import importlib
import pickle
from copy import deepcopy
from dataclasses import is_dataclass

import numpy as np
import pytest

from predictive import Run
from predictive.checks.core.options import get_check
from predictive.models.active_inference import Agent, HabitFirst, Signed, simulate, t_maze
from predictive.models.actor_critic import actor_critic, evaluate_policy
from predictive.models.arbitration import train
from predictive.models.avoidance import avoid
from predictive.models.endorsement import endorse
from predictive.models.governance import Prior, govern
from predictive.models.recruitment import act
from predictive.models.tabular import maze
from tests.support.base import PROJECT

REPLICATE_COUNT = 13  # unlike the length of any other axis
FIRST_SEEDS = tuple(range(REPLICATE_COUNT))
RETAINED_SEEDS = FIRST_SEEDS[:6:-1]
SECOND_SEEDS = (*RETAINED_SEEDS, *range(100, 100 + REPLICATE_COUNT - len(RETAINED_SEEDS)))
PAYOFFS = np.tile([0.8, 0.6], (60, 1))


class PerReplicateGenerator:
    """A substitute for `np.random.Generator`, with one generator per index of the last axis."""

    def __init__(self, generators):
        self.generators = generators

    @classmethod
    def from_seeds(cls, seeds):
        return cls([np.random.default_rng(seed) for seed in seeds])

    def spawn(self, count):
        children = zip(*(rng.spawn(count) for rng in self.generators), strict=True)
        return [PerReplicateGenerator(generators) for generators in children]

    def random(self, size=None):
        return self.uniform(size=size)

    def __deepcopy__(self, memo):
        return PerReplicateGenerator(deepcopy(self.generators, memo))

    def __getattr__(self, distribution):
        def draw_values(*args, size=None):
            shape = tuple(np.atleast_1d(size))
            assert shape[-1] == len(self.generators), f"A draw of size {size} is shared."
            methods = [getattr(rng, distribution) for rng in self.generators]
            return np.stack([method(*args, size=shape[:-1]) for method in methods], axis=-1)

        return draw_values


class PerReplicateRun(Run):
    """A `Run` that draws from a `PerReplicateGenerator`, and keeps its per-replicate plots."""

    def __init__(self, seeds, simulation_cache):
        super().__init__(len(seeds))
        self.seeds, self.simulation_cache, self.plots = seeds, simulation_cache, []

    def fresh_rng(self):
        return PerReplicateGenerator.from_seeds(self.seeds)

    def shared(self, simulate, /, **params):
        arguments = {name: value for name, value in params.items() if name != "shared"}
        key = pickle.dumps((simulate, self.seeds, arguments))
        if key not in self.simulation_cache:
            self.simulation_cache[key] = super().shared(simulate, **params)
        return deepcopy(self.simulation_cache[key])  # a caller may advance a returned generator

    def dataset(self, name):
        pytest.skip(f"Each replicate is tied to one participant of the data set {name}.")

    def series(self, title, values, **options):
        arrays = map(np.asarray, values.values() if isinstance(values, dict) else [values])
        self.plots += [np.moveaxis(a, 0, -1) for a in arrays if a.ndim > 1 and len(a) == self.n]


def collect_arrays(value):
    """Return the arrays in a nested result whose last axis is that of the replicates."""
    if isinstance(value, np.ndarray):
        return [value] if value.shape[-1:] == (REPLICATE_COUNT,) else []
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    items = value if isinstance(value, list | tuple) else []
    return [array for item in items for array in collect_arrays(item)]


def assert_independent(compute_result):
    """Assert that `compute_result(seeds)` gives each retained seed the same values twice."""
    first, second = (collect_arrays(compute_result(s)) for s in (FIRST_SEEDS, SECOND_SEEDS))
    assert first
    for expected, actual in zip(first, second, strict=True):
        np.testing.assert_allclose(
            actual[..., : len(RETAINED_SEEDS)].astype(float),
            expected[..., RETAINED_SEEDS].astype(float),
            rtol=1e-6,
            atol=1e-9,
            err_msg="A replicate depends on the others.",
        )
    return first


def assert_model_is_independent(model):
    arrays = assert_independent(lambda s: model(PerReplicateGenerator.from_seeds(s), len(s)))
    assert any((array != array[..., :1]).any() for array in arrays), "All replicates are equal."


def simulate_t_maze(rng, n, **agent_options):
    contexts, agent = rng.integers(2, size=(40, n)), Agent(**agent_options)
    return simulate(rng, n, task=t_maze(), starts=contexts, agent=agent, detail=[39])


MODELS = {
    "active inference": simulate_t_maze,
    "habit first": lambda rng, n: simulate_t_maze(rng, n, habit_first=HabitFirst(trust=0.05)),
    "signed prior": lambda rng, n: simulate_t_maze(rng, n, policy_rule=Signed(), skip_below=1.0),
    "actor-critic": lambda rng, n: actor_critic(rng, maze(), agents=n, episodes=30),
    "policy evaluation": lambda rng, n: evaluate_policy(rng, maze(), agents=n, episodes=30),
    "arbitration": lambda rng, n: train(rng, n, 20, chains=2),
    "avoidance": lambda rng, n: avoid(rng, n, 300),
    "endorsement": lambda rng, n: endorse(rng, n, rounds=100, beta=1.0, score_all=False),
    "endorsement of all": lambda rng, n: endorse(rng, n, rounds=100, score_all=True),
    "count prior": lambda rng, n: govern(rng, n, PAYOFFS, prior=Prior(rule="count")),
    "error prior": lambda rng, n: govern(rng, n, PAYOFFS, prior=Prior(rule="error")),
    "cached action": lambda rng, n: act(rng, n, PAYOFFS, kind="cached"),
    "recruiter": lambda rng, n: act(rng, n, PAYOFFS, kind="recruiter"),
    "switching cost": lambda rng, n: act(rng, n, PAYOFFS, kind="switching"),
}
DEPENDENT_MODELS = {
    "scalar draw": lambda rng, n: rng.random(n) + rng.random(),
    "shared schedule": lambda rng, n: govern(rng, n, rng.random((60, 2))),
    "one replicate's draw": lambda rng, n: avoid(rng, n, 30, belief=rng.random(n)[0]),
    "pooled baseline": lambda rng, n: (values := rng.random(n)) - values.mean(),
    "resampling": lambda rng, n: rng.random(n)[rng.integers(n, size=n)],
    "fixed seed": lambda rng, n: avoid(np.random.default_rng(0), n, 300),
}


def load_batched_checks():
    paths = sorted((PROJECT / "checks").glob("[!_]*.py"))
    modules = [importlib.import_module(f"checks.{path.stem}") for path in paths]
    return {
        name: check
        for module in modules
        for function_name, function in vars(module).items()
        if (declared := get_check(function)) and (declared.batch or 1) > 1
        for name, check in declared.expand_rivals(function_name).items()
    }


BATCHED_CHECKS = load_batched_checks()


@pytest.fixture(scope="module")
def simulation_cache():
    return {}


@pytest.mark.parametrize("name", MODELS)
def test_model_has_independent_agents(name):
    assert_model_is_independent(MODELS[name])


@pytest.mark.parametrize("name", DEPENDENT_MODELS)
def test_independence_assertion_fails_with_dependent_agents(name):
    with pytest.raises(AssertionError, match=r"is shared|depends on the others"):
        assert_model_is_independent(DEPENDENT_MODELS[name])


@pytest.mark.parametrize("name", BATCHED_CHECKS)
def test_batched_check_has_independent_replicates(name, simulation_cache):
    check = BATCHED_CHECKS[name]

    def run_check(seeds):
        run = PerReplicateRun(seeds, simulation_cache)
        measures = check.function(run, **check.get_defaults())
        return [np.moveaxis(values, 0, -1) for values in measures.values()] + run.plots

    assert_independent(run_check)
