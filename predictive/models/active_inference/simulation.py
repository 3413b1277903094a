"""Simulation of a batch of agents over a sequence of trials.

An agent's beliefs depend only on the outcomes that it has observed; it does not observe its own
actions. Agents with the same history therefore form one equivalence class, which is computed once
and split when their outcomes differ. This deduplication is exact.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from predictive.models.active_inference.agent import Agent
from predictive.models.active_inference.history import Detail, History
from predictive.models.active_inference.inference import TrialInference
from predictive.models.active_inference.memory import Memory, compute_trial_prior, update_memory
from predictive.models.active_inference.policy_selection import compute_action_probabilities
from predictive.models.active_inference.task import Task
from predictive.models.numerics import (
    Floats,
    Ints,
    ensure_finite,
    sample_categorical,
    suppress_overflow_warnings,
)
from predictive.models.parameters import (
    require_count,
    require_finite,
    require_index,
    require_non_negative,
    require_shape,
)


@dataclass(frozen=True, kw_only=True)
class Script:
    """The values imposed on every agent in one trial, which override the random draws.

    A field that is None is drawn as usual.

    Attributes:
        states: The state at each time point. (T,)
        outcomes: The outcome at each time point. (T,)
        actions: The action at each move. (T - 1,)
    """

    states: Sequence[int] | None = None
    outcomes: Sequence[int] | None = None
    actions: Sequence[int] | None = None


@suppress_overflow_warnings
def simulate(
    rng: np.random.Generator,
    n: int,
    *,
    task: Task,
    starts: ArrayLike,
    agent: Agent | None = None,
    utilities: ArrayLike | None = None,
    imposed: Mapping[int, Script] | None = None,
    detail: Collection[int] = (),
    memory: Memory | None = None,
) -> History:
    """Run n independent agents through a trial for each entry of `starts`.

    Every trial draws the same number of variates from `rng`, so conditions with the same seed use
    common random numbers, and a run continued with the same generator equals an uninterrupted one.

    Args:
        starts: Each trial's first state, (trials,) or (trials, n). In the T-maze, its context.
        agent: The agents' settings; `Agent()` by default.
        utilities: Each trial's utilities (trials, T, O), in place of the task's.
        imposed: Scripts for some trials, by index.
        detail: The indices of the trials for which to return a `Detail`.
        memory: The learned state from an earlier run, of n agents or of one to copy n times.

    Raises:
        ParameterError: An argument is invalid for `task`.
        Breakdown: The precision over policies fell to 0 or below, or a result is not finite.
    """
    require_count(n=n)
    require_index(len(task.start_counts), starts=starts)
    require_shape((None, n) if np.ndim(starts) > 1 else (None,), starts=starts)
    first_states = np.asarray(starts, dtype=np.intp)
    shape = (len(first_states), *task.utilities.shape)
    utilities = np.broadcast_to(task.utilities, shape) if utilities is None else utilities
    require_shape(shape, utilities=utilities)
    require_finite(utilities=utilities)
    imposed = imposed or {}
    require_index(len(first_states), imposed=list(imposed), detail=list(detail))
    for script in imposed.values():
        _validate_script(task, script)

    simulation = _Simulation(rng, n, task, agent or Agent(), memory)
    details = {}
    for index, trial_utilities in enumerate(np.asarray(utilities, dtype=np.float64)):
        trial_detail = simulation.run_trial(
            first_states[index], trial_utilities, imposed.get(index, Script())
        )
        if index in detail:
            details[index] = trial_detail.select_agents(simulation.class_indices)
    return simulation.build_history(details)


class _Simulation:
    """The state of n agents, stored per equivalence class, and a log with values per agent."""

    def __init__(
        self, rng: np.random.Generator, n: int, task: Task, agent: Agent, memory: Memory | None
    ) -> None:
        self.rng, self.task, self.agent = rng, task, agent
        self.initial_memory = Memory.naive(task, agent)
        memory = memory or self.initial_memory
        size = 1 if np.size(memory.reward) == 1 else n
        for name, array in self.initial_memory.get_arrays().items():
            require_shape((*array.shape[:-1], size), **{f"memory.{name}": getattr(memory, name)})
        arrays = memory.get_arrays()
        require_non_negative(**{name: arrays[name] for name in arrays if name.endswith("counts")})
        rows = np.concatenate([array.reshape(-1, size) for array in arrays.values()]).T.copy()
        # Comparing each row as one byte string is much faster than `np.unique(axis=0)`.
        _, unique_indices, class_indices = np.unique(
            rows.view((np.void, rows[0].nbytes)), return_index=True, return_inverse=True
        )
        self.memory = memory.select_agents(unique_indices)
        self.class_indices: Ints = np.broadcast_to(class_indices.ravel(), n)
        self.log: defaultdict[str, list[Any]] = defaultdict(list)

    def run_trial(self, start: Ints, utilities: Floats, script: Script) -> Detail:
        """Run one trial, update the memory, and return the trial's `Detail` for each class."""
        task, n = self.task, len(self.class_indices)
        inference = TrialInference(task, self.agent, utilities)
        prior = compute_trial_prior(self.agent, self.memory, self.initial_memory)
        inference_state = inference.initialize_state(prior)
        outcomes = np.empty((task.move_count + 1, n), dtype=np.intp)
        step_log: defaultdict[str, list[Any]] = defaultdict(list)
        rates = np.empty((0, len(prior.is_habit_trusted)))
        state = np.full(n, script.states[0] if script.states is not None else start)

        for time in range(task.move_count + 1):
            outcomes[time] = self._sample_or_override(task.A[:, state], script.outcomes, time)
            parents, representatives = self._split_classes(outcomes[time])
            if len(parents) > len(prior.is_habit_trusted):
                self.memory = self.memory.select_agents(parents)
                prior = prior.select_agents(parents)
                inference_state = inference_state.select_agents(parents)
                rates = rates.take(parents, axis=-1)
            inference_state = inference.observe_outcome(
                prior, inference_state, outcomes[: time + 1, representatives]
            )
            rates = np.concatenate([rates, inference_state.rates])
            averaged_beliefs = inference_state.average_beliefs()
            step_log["states"].append(state)
            step_log["policy_posterior"].append(self._expand_to_agents(inference_state.posterior))
            step_log["precision"].append(self._expand_to_agents(1 / inference_state.rates[-1]))
            if time < task.move_count:
                action_probabilities = self._expand_to_agents(
                    compute_action_probabilities(
                        task,
                        self.agent,
                        time=time,
                        averaged_beliefs=averaged_beliefs,
                        is_active=inference_state.is_active,
                    )
                )
                action = self._sample_or_override(action_probabilities, script.actions, time)
                state = self._sample_or_override(
                    task.B[action, :, state].T, script.states, time + 1
                )
                step_log["action_probabilities"].append(action_probabilities)
                step_log["actions"].append(action)

        outcome_utilities = np.take_along_axis(utilities, outcomes, axis=1)
        self.memory = update_memory(
            self.agent,
            self.memory,
            self.initial_memory,
            averaged_beliefs=averaged_beliefs,
            habit_beliefs=inference_state.beliefs[:, :, -1],
            posterior=inference_state.posterior,
            reward=outcome_utilities[-1, representatives] / (np.abs(utilities[-1]).max() or 1.0),
        )
        self._append_to_log(
            **step_log,
            outcomes=outcomes,
            utility=outcome_utilities.sum(axis=0),
            evaluations=self._expand_to_agents(inference_state.evaluations.sum(axis=0)),
            habit_alone=self._expand_to_agents(inference_state.is_habit_alone),
            start_counts=self._expand_to_agents(self.memory.start_counts),
            policy_counts=self._expand_to_agents(self.memory.policy_counts),
        )
        return Detail(
            precision_trace=1 / rates,
            state_beliefs=averaged_beliefs,
            policy_state_beliefs=np.moveaxis(inference_state.beliefs, 2, 0),
            habit_counts=self.memory.habit_counts,
            free_energy=inference_state.free_energy,
            inaccuracy=inference_state.scores[0],
            divergence=inference_state.scores[1],
            backward=inference_state.scores[2],
            expected_free_energy=inference_state.scores[3],
        )

    def build_history(self, details: Mapping[int, Detail]) -> History:
        """Return the logged trials with `details` and the agents' current memory."""
        arrays: dict[str, Any] = {name: np.array(rows) for name, rows in self.log.items()}
        ensure_finite(**arrays)
        ensure_finite(**self.memory.get_arrays())
        return History(
            **arrays, details=details, memory=self.memory.select_agents(self.class_indices)
        )

    def _sample_or_override(
        self, probabilities: Floats, scripted: Sequence[int] | None, time: int
    ) -> Ints:
        """Sample an index per agent, or return `scripted[time]` if there is a script.

        The draw is made in both cases, so that a script does not shift the random stream.
        """
        samples = sample_categorical(self.rng, probabilities)
        return samples if scripted is None else np.full_like(samples, scripted[time])

    def _split_classes(self, outcome: Ints) -> tuple[Ints, Ints]:
        """Split the classes by `outcome`. Return each new class's parent and one member's index."""
        previous_classes = self.class_indices
        key = previous_classes * len(self.task.A) + outcome
        # The keys are small integers, so a table is several times faster than `np.unique`.
        members = np.full(key.max() + 1, -1)
        members[key] = np.arange(len(key))
        representatives = members[members >= 0]
        members[key[representatives]] = np.arange(len(representatives))
        self.class_indices = members[key]
        return previous_classes[representatives], representatives

    def _expand_to_agents(self, class_values: Any) -> Any:
        """Convert `class_values` from one value per class to one per agent, on the last axis."""
        return class_values.take(self.class_indices, axis=-1)

    def _append_to_log(self, **values: Any) -> None:
        for name, value in values.items():
            self.log[name].append(value)


def _validate_script(task: Task, script: Script) -> None:
    for name, length, size in (
        ("states", task.move_count + 1, len(task.start_counts)),
        ("outcomes", task.move_count + 1, len(task.likelihood)),
        ("actions", task.move_count, len(task.transitions)),
    ):
        if (values := getattr(script, name)) is not None:
            require_shape((length,), **{f"imposed {name}": values})
            require_index(size, **{f"imposed {name}": values})
