"""The T-maze experiments that several checks share, with their measures and plots.

Trials are counted from 1 in every parameter here, as in the paper. Arrays start at 0, with trials
on the first axis and agents on the last.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from predictive import Run, above
from predictive.models.active_inference import (
    Agent,
    History,
    Memory,
    Script,
    Switch,
    Task,
    devalued,
    simulate,
    t_maze,
)
from predictive.models.active_inference.tmaze import CUE, LEFT, POLICIES, RIGHT, location
from predictive.models.numerics import Bools, Floats, normalise

type Shared = Callable[..., tuple[TrialData, np.random.Generator]]  # `Run.shared`

_LONG_STEP_TRIAL_COUNT, _SHORT_STEP_TRIAL_COUNT = 16, 4

NEARLY_ALL = above(0.9)
"""Our bound for a result that is stated of the scheme in general. The paper shows single runs."""

NO_HABIT_AGENT = Agent(habit=False)
"""An agent that learns how often it follows each sequential policy, with the habit disabled."""

PLANNER_AGENT = Agent(habit=False, learn_policies=False)
"""An agent that uses only what it learns about the context, as in the paper's Figures 4 and 5."""

TEST_TRIAL_COUNT = 17
"""The paper devalues the food on trial 48 of 64."""

CUE_THEN_FOOD = Script(states=(0, 6, 2), outcomes=(0, 5, 1), actions=(CUE, LEFT))
"""A trial on which the agent visits the cue, is sent left, and finds food."""

LOCATION_NAMES = ("centre", "left", "right", "cue")
POLICY_NAMES = [
    *(f"{LOCATION_NAMES[first]}, {LOCATION_NAMES[second]}" for first, second in POLICIES),
    "habit",
]
STATE_NAMES = [
    f"{location_name} (food {side})"
    for location_name in LOCATION_NAMES
    for side in ("left", "right")
]


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A trial schedule. The left arm is baited, unless the context reverses or is random.

    `devalue_at` is the first trial on which every utility has the opposite sign, and `reverse_at`
    the first on which the right arm is baited.
    """

    trials: int = 64
    devalue_at: int | None = None
    reverse_at: int | None = None
    random_context: bool = False
    unambiguous: bool = False
    context_counts: tuple[float, float] = (8.0, 8.0)

    def get_prefix(self) -> Self:
        """Return the trials before the first change or, without one, before a multiple of 4.

        A schedule that ends just before a multiple of 16 goes back 16 trials: each prefix has a
        cost, and only those near a change are reused.
        """
        is_aligned = (self.trials + 1) % _LONG_STEP_TRIAL_COUNT == 0
        step = _LONG_STEP_TRIAL_COUNT if is_aligned else _SHORT_STEP_TRIAL_COUNT
        changes = (self.devalue_at, self.reverse_at)
        next_trial = min(
            (trial for trial in changes if trial and trial <= self.trials),
            default=self.trials - self.trials % step,
        )
        return replace(self, trials=max(next_trial - 1, 0), devalue_at=None, reverse_at=None)


@dataclass(frozen=True, kw_only=True)
class TrialData:
    """The subset of a `History` that the checks read. Arrays are (trials, n) unless stated.

    Attributes:
        first_move: The location that the agent selected first.
        final_location: Its location at the end of the trial.
        habit_posterior_first_move: The habit's posterior when the first move is chosen.
        habit_share: The habit's posterior probability at the end of the trial.
        habit_count: The habit's count e after the trial.
        left_context_belief: The left context's share of the counts d after the trial.
        policies: The final posterior over policies, averaged over agents. (J, trials)
        memory: The agents' learned state after the last trial.
    """

    first_move: NDArray[np.int8]
    final_location: NDArray[np.int8]
    habit_posterior_first_move: NDArray[np.float32]
    habit_share: NDArray[np.float32]
    habit_count: NDArray[np.float32]
    left_context_belief: NDArray[np.float32]
    utility: NDArray[np.float32]
    evaluations: NDArray[np.int8]
    policies: Floats
    memory: Memory

    @classmethod
    def from_history(cls, history: History) -> Self:
        return cls(
            first_move=history.actions[:, 0].astype(np.int8),
            final_location=location(history.states[:, -1]).astype(np.int8),
            habit_posterior_first_move=history.policy_posterior[:, 0, -1].astype(np.float32),
            habit_share=history.habit_share.astype(np.float32),
            habit_count=history.policy_counts[:, -1].astype(np.float32),
            left_context_belief=normalise(history.start_counts, axis=1)[:, 0].astype(np.float32),
            utility=history.utility.astype(np.float32),
            evaluations=history.evaluations.astype(np.int8),
            policies=history.policy_posterior[:, -1].mean(axis=-1).T,
            memory=history.memory,
        )

    def concatenate(self, later: Self) -> Self:
        """Return these trials followed by those of `later`."""
        arrays: dict[str, Any] = {
            name: np.concatenate([array, getattr(later, name)], axis=int(name == "policies"))
            for name, array in vars(self).items()
            if name != "memory"
        }
        return replace(later, **arrays)

    @property
    def is_habit_dominant(self) -> Bools:
        """Whether the habit ended each trial more probable than all other policies together."""
        return self.habit_share > 0.5

    @property
    def habit_successors(self) -> NDArray[np.intp]:
        """The most probable next state of each state under the final habit. (S, n)"""
        result: NDArray[np.intp] = self.memory.habit_counts.argmax(axis=0)
        return result

    def is_persistent(self, devalue_at: int = 1) -> Bools:
        """Return whether at least 14 of the 17 trials from `devalue_at` ended in the left arm."""
        test_locations = self.final_location[devalue_at - 1 :][:TEST_TRIAL_COUNT]
        result: Bools = (test_locations == LEFT).sum(axis=0) >= 14
        return result

    def count_perseverative_trials(self, reverse_at: int) -> NDArray[np.intp]:
        """Count consecutive trials from `reverse_at` whose first move was to the old arm."""
        return find_first_trial(self.first_move[reverse_at - 1 :] != LEFT) - 1

    def has_explored_then_exploited(self) -> Bools:
        """Return whether trials 1 to 8 began at the cue, and 7 of the last 8 at the left arm."""
        has_exploited = (self.first_move[-8:] == LEFT).sum(axis=0) >= 7
        result: Bools = (self.first_move[:8] == CUE).all(axis=0) & has_exploited
        return result

    def has_habit(self, by_trial: int | None = None) -> Bools:
        """Return whether the habit was dominant on most of the ten trials up to `by_trial`.

        `by_trial` defaults to the last trial.
        """
        result: Bools = self.is_habit_dominant[:by_trial][-10:].sum(axis=0) > 5
        return result


def simulate_schedule(
    rng: np.random.Generator, n: int, *, agent: Agent, schedule: Schedule, shared: Shared
) -> tuple[TrialData, np.random.Generator]:
    """Simulate `n` untrained agents on `schedule`, and return their generator too.

    The first trials are a shared simulation of their own, because experiments that differ only in
    later trials have them in common. Continuing it equals an uninterrupted run.
    """
    maze = t_maze(unambiguous=schedule.unambiguous, context_counts=schedule.context_counts)
    trials, end_trial = schedule.trials, schedule.trials + 1
    contexts = (np.arange(1, end_trial) >= (schedule.reverse_at or end_trial)).astype(np.intp)
    if schedule.random_context:
        contexts = rng.spawn(1)[0].integers(2, size=(trials, n))
    utilities = devalued(maze, trials=trials, after=(schedule.devalue_at or end_trial) - 1)

    prefix, earlier = schedule.get_prefix(), None
    if prefix.trials:
        earlier, rng = shared(
            simulate_schedule,
            agent=_resolve_switches(agent, prefix.trials),
            schedule=prefix,
            shared=shared,
        )
    history = simulate(
        rng,
        n,
        task=maze,
        agent=agent,
        starts=contexts[prefix.trials :],
        utilities=utilities[prefix.trials :],
        memory=earlier.memory if earlier else None,
    )
    data = TrialData.from_history(history)
    return earlier.concatenate(data) if earlier else data, rng


def _resolve_switches(agent: Agent, trial_count: int) -> Agent:
    """Return `agent` without the rules that apply only after the first `trial_count` trials."""
    policy_rule, habit_rule = (
        rule.first if isinstance(rule, Switch) and rule.after >= trial_count else rule
        for rule in (agent.policy_rule, agent.habit_rule)
    )
    return replace(agent, policy_rule=policy_rule, habit_rule=habit_rule)


def create_agent(*, habit: bool, habit_count: float) -> Agent:
    """Return an agent with `habit_count`, or `NO_HABIT_AGENT`, on which that count has no effect.

    The controls at every count are then one shared simulation.
    """
    return Agent(habit_count=habit_count) if habit else NO_HABIT_AGENT


def run_experiment(run: Run, agent: Agent, **schedule: Any) -> TrialData:
    """Simulate `Schedule(**schedule)` once for all checks. Conditions share random draws."""
    return run.shared(
        simulate_schedule, agent=agent, schedule=Schedule(**schedule), shared=run.shared
    )[0]


def run_devaluation(run: Run, agent: Agent, devalue_at: int = 48) -> TrialData:
    """Run the paper's 64 trials, or more if needed to include 17 from `devalue_at`."""
    trials = max(64, devalue_at + TEST_TRIAL_COUNT - 1)
    return run_experiment(run, agent, trials=trials, devalue_at=devalue_at)


def run_reversal(run: Run, agent: Agent, reverse_at: int = 32) -> TrialData:
    """Move the food to the right arm on trial `reverse_at`, and run 17 trials from there."""
    return run_experiment(
        run, agent, trials=reverse_at + TEST_TRIAL_COUNT - 1, reverse_at=reverse_at
    )


def simulate_exploration(
    rng: np.random.Generator, n: int, agent: Agent, maze: Task, *, detail: bool = False
) -> History:
    """Simulate the 32 trials of the paper's Figure 4.

    The left arm is baited on all but trials 1 and 3, and trial 12 shows one cue and then the other.
    """
    contexts = np.zeros(32, dtype=np.intp)
    contexts[[0, 2]] = 1
    return simulate(
        rng,
        n,
        task=maze,
        agent=agent,
        starts=contexts,
        imposed={11: Script(outcomes=(0, 5, 6))},
        detail=range(32 if detail else 0),
    )


def create_followup_rng(run: Run) -> np.random.Generator:
    """Return a reproducible generator that is independent of that of `run_experiment`."""
    return run.fresh_rng().spawn(2)[1]


def find_first_trial(condition: Bools) -> NDArray[np.intp]:
    """Return each agent's first trial on which `condition` is true, or the trial count + 1."""
    return np.where(condition.any(axis=0), condition.argmax(axis=0), len(condition)) + 1


def plot_trials(
    run: Run,
    title: str,
    curves: Mapping[str, NDArray[Any]],
    y_label: str = "probability",
    *,
    first_trial: int = 1,
    **marks: int,
) -> None:
    """Plot `curves` (trials, n) against the trial number. Each of `marks` labels a trial."""
    run.series(
        title,
        {label: values.T for label, values in curves.items()},
        x=first_trial + np.arange(len(next(iter(curves.values())))),
        x_label="trial",
        y_label=y_label,
        marks=marks,
    )


def plot_choices(run: Run, title: str, choices: Mapping[str, Bools], **marks: int) -> None:
    """Plot the proportion of agents that make each choice.

    Percentile bands of Boolean values are uninformative, so only the mean is plotted.
    """
    shares = {label: is_chosen.mean(axis=-1) for label, is_chosen in choices.items()}
    plot_trials(run, title, shares, "share of agents", **marks)


def plot_first_moves(run: Run, title: str, data: TrialData, **marks: int) -> None:
    moves = {LOCATION_NAMES[target]: data.first_move == target for target in (CUE, LEFT, RIGHT)}
    plot_choices(run, title, moves, **marks)


def plot_arms(run: Run, title: str, data: TrialData, devalue_at: int) -> None:
    arms = {"old arm": data.final_location == LEFT, "other arm": data.final_location == RIGHT}
    plot_choices(run, title, arms, devalued=devalue_at)


def plot_habit(run: Run, title: str, data: TrialData, **marks: int) -> None:
    curves = {
        "at the first move": data.habit_posterior_first_move,
        "at the trial's end": data.habit_share,
    }
    plot_trials(run, title, curves, "probability", **marks)


def plot_policies(run: Run, title: str, data: TrialData) -> None:
    run.series(
        title,
        data.policies,
        kind="heatmap",
        x=np.arange(1, len(data.final_location) + 1),
        y=POLICY_NAMES,
        x_label="trial",
        y_label="policy",
        value_label="posterior probability",
    )


def plot_transitions(run: Run, title: str, transitions: Floats) -> None:
    """Plot counts or probabilities [next state, state], with an optional last axis of agents."""
    probabilities = normalise(transitions)
    run.series(
        title,
        np.moveaxis(probabilities, 2, 0) if probabilities.ndim == 3 else probabilities,
        kind="heatmap",
        x=STATE_NAMES,
        y=STATE_NAMES,
        x_label="from",
        y_label="to",
        value_label="probability",
    )
