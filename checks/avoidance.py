"""The avoidance loop, in a world that is in fact safe."""

import numpy as np

from checks._labels import select_labels
from predictive import Run, above, below, check
from predictive.models.avoidance import Course, Loop, avoid, is_bistable
from predictive.models.numerics import Bools, Floats

type Measures = dict[str, Floats | Bools]

SETTLING_STEPS = 50  # steps before an intervention: five time constants of authority
FOLLOW_UP_STEPS = 1000
HORIZON_STEPS, SAMPLE_INTERVAL_STEPS = 5000, 25

LABELS = {
    "had_set_in": "agents in which the defensive regime had set in",
}


def plot_course(
    run: Run, title: str, course: Course, marks: dict[str, float] | None = None
) -> None:
    steps = np.arange(0, len(course.belief), max(1, len(course.belief) // 200))
    run.series(
        title,
        {"defensive authority": course.authority[steps].T, "belief": course.belief[steps].T},
        x=steps + 1,
        x_label="step",
        y_label="strength (0 to 1)",
        marks=marks,
    )


def simulate_correction(
    run: Run, loop: Loop, steps: int, *, forced: int = 0
) -> tuple[Bools, Course]:
    """Let authority settle, set the belief to 0, and simulate `steps` more steps.

    Return whether the regime was established before the correction, and the course after it.
    """
    rng = run.fresh_rng()
    settled_authority = avoid(rng, run.n, SETTLING_STEPS, loop=loop).authority[-1]
    course = avoid(
        rng, run.n, steps, loop=loop, authority=settled_authority, belief=0.0, forced=forced
    )
    return settled_authority > 0.5, course


def is_always_defensive(course: Course) -> Bools:
    result: Bools = course.authority.min(axis=0) > 0.5
    return result


def simulate_false_belief(rng: np.random.Generator, n: int, *, suppression: float) -> Course:
    """Simulate `HORIZON_STEPS` steps, and return every 25th."""
    course = avoid(rng, n, HORIZON_STEPS, loop=Loop(suppression=suppression))
    return Course(
        *(
            array[SAMPLE_INTERVAL_STEPS - 1 :: SAMPLE_INTERVAL_STEPS].copy()
            for array in vars(course).values()
        )
    )


@check(
    "CLAIM-446#delays",
    predicts={"still_believes": above(0.9)},
    control={"suppression": 0.0},
    vary={"steps": [50, 200, 400, 600, 800, 1200, 2000, 5000], "suppression": [6.0, 8.0, 10.0]},
    batch=256,
    limits={"belief": (0, 1), "final_belief": (0, 1)},
    labels={
        "still_believes": "agents that still believe in the threat when tested",
        "belief": "belief in the threat when tested",
        "final_belief": "belief in the threat after 5,000 steps",
        "final_defends": "agents that are still defensive after 5,000 steps",
        "suppression": "suppression of probing",
        "steps": "number of steps before the test",
    },
)
def avoidance_delays_correction(run: Run, suppression: float = 10.0, steps: int = 200) -> Measures:
    """An agent starts with a belief of 0.9 in a threat that does not exist, and with defensive
    authority at 0.9.

    The false belief persists if it is above 0.5 after 200 steps, and that must be so for over 90%
    of agents. Six probes would be enough to bring it below. In the control, authority does not
    suppress probing. A delay means nothing without a horizon, so the sweep varies that, and two
    further measures are taken after 5,000 steps.
    """
    course = run.shared(simulate_false_belief, suppression=suppression)
    run.series(
        "A false belief under avoidance",
        {"defensive authority": course.authority.T, "belief": course.belief.T},
        x=np.arange(SAMPLE_INTERVAL_STEPS, HORIZON_STEPS + 1, SAMPLE_INTERVAL_STEPS),
        x_label="step",
        y_label="strength (0 to 1)",
        marks={"tested": steps},
    )
    belief = course.belief[steps // SAMPLE_INTERVAL_STEPS - 1]
    return {
        "still_believes": belief > 0.5,
        "belief": belief,
        "final_belief": course.belief[-1],
        "final_defends": course.authority[-1] > 0.5,
    }


@check(
    "CLAIM-446#outlasts",
    predicts={"outlasts": above(0.9)},
    requires={"had_set_in": above(0.9)},
    control={"relief": 0.0, "inertia": 0.0},
    vary={"relief": [0.0, 1.0, 2.0, 3.0], "inertia": [0.0, 1.0, 2.0, 3.0, 4.0]},
    batch=256,
    labels={
        "outlasts": "agents that stay defensive after the belief is corrected",
        "without_inertia": "agents that stay defensive without inertia",
        "without_relief": "agents that stay defensive without relief",
        "relief": "weight of relief",
        "inertia": "weight of inertia",
        **select_labels(LABELS, "had_set_in"),
    },
)
def regime_outlasts_the_belief(run: Run, relief: float = 2.0, inertia: float = 4.0) -> Measures:
    """Once the regime is established, the belief in the threat is set to 0 by intervention.

    The regime outlasts it if defensive authority stays above 0.5 on every one of the next 200
    steps, twenty times its own time constant, for over 90% of agents. The same measure is also
    taken with one of the two weights at 0. The control has neither, which leaves only belief to
    sustain authority.
    """
    is_established, course = simulate_correction(run, Loop(relief=relief, inertia=inertia), 200)
    plot_course(run, "After the belief is corrected", course)
    lesions = {
        "without_relief": Loop(relief=0.0, inertia=inertia),
        "without_inertia": Loop(relief=relief, inertia=0.0),
    }
    return {
        "outlasts": is_always_defensive(course),
        "had_set_in": is_established,
        **{
            name: is_always_defensive(simulate_correction(run, loop, 200)[1])
            for name, loop in lesions.items()
        },
    }


@check(
    "CLAIM-446#ends",
    predicts={"stays_free": above(0.9)},
    requires={"had_set_in": above(0.9)},
    control={"forced": 0},
    vary={"forced": (0, 50)},
    seeds=128,
    batch=256,
    labels={
        "stays_free": "agents that stay out of the defensive regime after release",
        "forced": "number of forced probes",
        **select_labels(LABELS, "had_set_in"),
    },
)
def forced_probes_end_the_regime(run: Run, forced: int = 50) -> Measures:
    """Once the regime is established, the agent is made to probe on 50 consecutive steps, and is
    then released. Its belief changes only by what those probes show.

    Behaviour under compulsion proves nothing, so the measure starts at release: defensive authority
    must stay below 0.5 on every one of the next 1,000 steps, for over 90% of agents. The control
    forces no probe. The default weights make the loop bistable.
    """
    settling_course = avoid(run.rng, run.n, SETTLING_STEPS)
    authority, belief = settling_course.authority[-1], settling_course.belief[-1]
    course = avoid(
        run.rng, run.n, forced + FOLLOW_UP_STEPS, authority=authority, belief=belief, forced=forced
    )
    plot_course(run, "During and after forced probes", course, {"release": forced})
    return {
        "stays_free": (course.authority[forced:] < 0.5).all(axis=0),
        "had_set_in": authority > 0.5,
    }


def draw_loops(rng: np.random.Generator, n: int, *, bistable: bool) -> tuple[Floats, Bools]:
    """Redraw each replicate's β, θ_r, θ_h and θ_c until its bistability equals `bistable`.

    Each weight is uniform from 0 to twice its default. Return the weights, (4, n), and whether each
    replicate's first draw was bistable.
    """
    [weight_rng] = rng.spawn(1)  # `simulate_correction` restarts the stream of `rng`

    def draw_weights() -> Floats:
        return weight_rng.random((4, n)) * [[20], [4], [8], [8]]

    weights = draw_weights()
    is_first_bistable = is_bistable(build_loop(weights))
    is_rejected = is_first_bistable != bistable
    while is_rejected.any():
        weights[:, is_rejected] = draw_weights()[:, is_rejected]
        is_rejected[is_rejected] = is_bistable(build_loop(weights[:, is_rejected])) != bistable
    return weights, is_first_bistable


def build_loop(weights: Floats) -> Loop:
    suppression, relief, inertia, counter_evidence = weights
    return Loop(
        suppression=suppression, relief=relief, inertia=inertia, counter_evidence=counter_evidence
    )


@check(
    "CLAIM-446#ends",
    predicts={"lasting_effect": below(0.05)},
    control={"bistable": True},
    vary={"follow_up": [1, 10, 100, 1000]},
    seeds=512,
    batch=256,
    labels={
        "lasting_effect": "loops in which forced probes have a lasting effect",
        "drawn_bistable": "random loops that are bistable",
        "bistable": "loop's bistability",
        "follow_up": "number of steps from release to the test",
    },
)
def lasting_cure_needs_bistability(
    run: Run, bistable: bool = False, follow_up: int = FOLLOW_UP_STEPS
) -> Measures:
    """Each seed draws its own loop, with β and the weights of relief, inertia and counter-evidence
    anywhere from 0 to twice their defaults. Only loops whose mean drift has a single stable point
    are kept. The belief is corrected, so that the regime alone is in question.

    Two twins share that loop, and one is made to probe 50 times. The probes have a lasting effect
    if, 1,000 steps after release, its defensive authority is below 0.5 and its twin's is not. "Only
    where bistable" means that this is rare here: under one loop in twenty. The control keeps the
    bistable loops instead. Their share of all draws is reported.
    """
    weights, drawn_bistable = run.shared(draw_loops, bistable=bistable)
    treated, untreated = (
        simulate_correction(run, build_loop(weights), 50 + follow_up, forced=forced)[1].authority
        for forced in (50, 0)
    )
    steps = np.arange(min(len(treated), 200))
    run.series(
        "How far forced probes have lowered authority",
        (untreated - treated)[steps].T,
        x=steps + 1,
        x_label="step",
        y_label="untreated twin less treated twin",
        marks={"release": 50},
    )
    return {
        "lasting_effect": (treated[-1] < 0.5) & (untreated[-1] >= 0.5),
        "drawn_bistable": drawn_bistable,
    }
