"""The avoidance loop: a governing defensive process can block the evidence against it.

After CLAIM-446 in the research record dmarx/nucleation. With defensive authority g and a belief q
that the situation is harmful, both between 0 and 1, each step is:

    P(probe) = σ(α - β·g)
    g ← g + η·(σ(θ_q·q + θ_r·relief + θ_h·g - θ_c·counter-evidence) - g)
    q ← q + η_q·(harm - q)     on a probe only

The source does not define relief or counter-evidence. Here relief is 1 on a step with no probe,
and counter-evidence is 1 on a harmless probe. The update of g uses q from before the step.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from predictive.models.numerics import Bools, Floats, delta_rule, sigmoid
from predictive.models.parameters import (
    ParameterError,
    require_count,
    require_finite,
    require_non_negative,
    require_scalar,
    require_unit_interval,
)
from predictive.models.two_options import draw_trial_noise

type PerAgentValue = float | Floats  # a scalar for all agents, or one value per agent

_GRID_POINT_COUNT = 401  # values of g at which the sign of the drift is evaluated


@dataclass(frozen=True, kw_only=True)
class Loop:
    """The loop's weights, chosen by this project. Each is a scalar or one value per agent.

    Attributes:
        boldness: α, the log odds of a probe at zero authority.
        suppression: β, the decrease of those log odds with authority.
        threat: θ_q, the weight of the belief in harm.
        relief: θ_r, the weight of a step with no probe.
        inertia: θ_h, the weight of the current authority.
        counter_evidence: θ_c, the weight of a harmless probe.
    """

    boldness: PerAgentValue = 5.0
    suppression: PerAgentValue = 10.0
    threat: PerAgentValue = 3.0
    relief: PerAgentValue = 2.0
    inertia: PerAgentValue = 4.0
    counter_evidence: PerAgentValue = 4.0

    def __post_init__(self) -> None:
        weights = dict(vars(self))
        require_finite(boldness=weights.pop("boldness"))
        require_non_negative(**weights)

    def compute_probe_logit(self, authority: Floats) -> Floats:
        """Return α - β·g, the log odds of a probe, for g = `authority`."""
        return self.boldness - self.suppression * authority

    def compute_target(
        self,
        authority: Floats,
        belief: PerAgentValue,
        *,
        avoided: PerAgentValue,
        safe: PerAgentValue,
    ) -> Floats:
        """Return the value toward which g moves after a step that was `avoided` or `safe`."""
        feedback = self.relief * avoided - self.counter_evidence * safe
        return sigmoid(self.threat * belief + self.inertia * authority + feedback)


@dataclass(frozen=True)
class Course:
    """Each step's choice and resulting state. All arrays have shape (steps, agents).

    Attributes:
        probed: Whether the agent probed the situation.
        authority: g, the defensive authority after the step.
        belief: q, the belief in harm after the step.
    """

    probed: Bools
    authority: Floats
    belief: Floats


def avoid(
    rng: np.random.Generator,
    agents: int,
    steps: int,
    *,
    loop: Loop | None = None,
    authority: PerAgentValue = 0.9,
    belief: PerAgentValue = 0.9,
    danger: float = 0.0,
    forced: int = 0,
    authority_rate: float = 0.1,
    belief_rate: float = 0.1,
) -> Course:
    """Run the loop from `authority` and `belief`, each a scalar or one value per agent.

    `danger` is the true probability that a probe does harm. The first `forced` steps are probes
    regardless of the agent's choice. To intervene midway, start a second run from the final state
    of the first.
    """
    require_count(agents=agents, steps=steps)
    require_count(0, forced=forced)
    require_unit_interval(authority=authority, belief=belief, danger=danger)
    require_unit_interval(authority_rate=authority_rate, belief_rate=belief_rate)
    require_scalar(danger=danger)
    loop = loop or Loop()
    _require_per_agent(agents, authority=authority, belief=belief, **vars(loop))
    _require_per_agent(agents, authority_rate=authority_rate, belief_rate=belief_rate)

    probes = np.empty((steps, agents), dtype=np.bool_)
    authorities, beliefs = np.empty((2, steps, agents))
    g, q = np.zeros(agents) + authority, np.zeros(agents) + belief
    for step, noise in enumerate(draw_trial_noise(rng, steps, 2 if danger else 1, agents)):
        probed = probes[step]
        probed[:] = step < forced or noise[0] < loop.compute_probe_logit(g)
        probe_indicator = probed.astype(np.float64)
        harm = probe_indicator * (noise[1] < danger) if danger else 0.0
        target = loop.compute_target(g, q, avoided=1 - probe_indicator, safe=probe_indicator - harm)
        authorities[step] = g = delta_rule(g, target, authority_rate)
        beliefs[step] = q = delta_rule(q, harm, belief_rate * probe_indicator)
    return Course(probes, authorities, beliefs)


def compute_drift(loop: Loop, authority: Floats) -> Floats:
    """Return the expected change in g per unit of η, with no danger and belief q = 0.

    With p = P(probe), that is p·σ(θ_h·g - θ_c) + (1 - p)·σ(θ_h·g + θ_r) - g.
    """
    require_unit_interval(authority=authority)
    probe_probability = sigmoid(loop.compute_probe_logit(authority))
    probe_target = loop.compute_target(authority, 0.0, avoided=0, safe=1)
    avoidance_target = loop.compute_target(authority, 0.0, avoided=1, safe=0)
    return probe_probability * probe_target + (1 - probe_probability) * avoidance_target - authority


def is_bistable(loop: Loop) -> Bools:
    """Return, for each agent's weights, whether the drift has several stable fixed points.

    `compute_drift` is evaluated on a grid, so fixed points under 0.0025 apart may be missed.
    """
    is_increasing = compute_drift(loop, np.linspace(0, 1, _GRID_POINT_COUNT)[:, None]) > 0
    result: Bools = (is_increasing[:-1] & ~is_increasing[1:]).sum(axis=0) > 1
    return result


def _require_per_agent(agent_count: int, /, **values: ArrayLike) -> None:
    for name, value in values.items():
        if np.shape(value) not in {(), (agent_count,)}:
            raise ParameterError(
                f"{name} must be a scalar or have one value per agent, shape ({agent_count},), "
                f"not shape {np.shape(value)}."
            )
