"""The T-maze experiments that the shipped checks share."""

import numpy as np
import pytest

from checks._tmaze import Schedule, create_agent, run_experiment
from predictive import Run
from predictive.models.active_inference import Agent, Frozen, Switch


@pytest.mark.parametrize(
    "schedule",
    [
        {"trials": 33},
        {"trials": 30, "reverse_at": 27},
        {"trials": 20, "devalue_at": 18, "random_context": True},
        {"trials": 20, "devalue_at": 19, "reverse_at": 9},
        {"trials": 16, "reverse_at": 1, "devalue_at": 40},
    ],
)
def test_run_experiment_equals_uninterrupted_run(monkeypatch, schedule):
    agent = Agent(policy_rule=Switch(after=15, then=Frozen()))
    actual = run_experiment(Run(12), agent, **schedule)
    monkeypatch.setattr(Schedule, "get_prefix", lambda _: Schedule(trials=0))
    expected = run_experiment(Run(12), agent, **schedule)
    assert actual.memory.trials == schedule["trials"]
    for name in vars(expected).keys() - {"memory"}:
        np.testing.assert_allclose(getattr(actual, name), getattr(expected, name), atol=1e-6)


@pytest.mark.parametrize("habit_count", [0.0, 40.0])
def test_create_agent_omits_only_ineffective_count(habit_count):
    assert create_agent(habit=True, habit_count=habit_count) == Agent(habit_count=habit_count)
    agents = (
        create_agent(habit=False, habit_count=habit_count),
        Agent(habit=False, habit_count=habit_count),
    )
    actual, expected = (run_experiment(Run(8), agent, trials=12) for agent in agents)
    for name in vars(expected).keys() - {"memory", "habit_count"}:
        np.testing.assert_allclose(getattr(actual, name), getattr(expected, name), rtol=1e-6)
