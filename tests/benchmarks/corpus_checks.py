"""Synthetic checks for the benchmark corpus: small simulations with every kind of verdict."""

import random

CHECK_COUNT, CHECKS_PER_FILE = 500, 20
SWEPT_CHECK_INTERVAL = 10  # every tenth check has `vary`

SHARED_MODULE = '''"""Simulations that several checks share."""

import numpy as np


def simulate_learning(rng, seed_count, rate, reward_probability, trial_count):
    """Return the delta rule's value estimate after each trial, shape (seed_count, trial_count)."""
    rewards = rng.random((seed_count, trial_count)) < reward_probability
    values, value = np.empty(rewards.shape), np.zeros(seed_count)
    for trial in range(trial_count):
        values[:, trial] = value = value + rate * (rewards[:, trial] - value)
    return values
'''
FILE_HEADER = '''"""Synthetic checks."""

import numpy as np

from checks._learning import simulate_learning
from predictive import Run, above, below, between, check
'''
LEARNING_TEMPLATE = '''

@check(
    {target!r},
    predicts={{"final_value": above({bound})}},
    control={{"rate": 0.001}},
    limits={{"final_value": (0, 1)}},{vary}
)
def value_is_learned_{number}(run: Run, rate: float = {parameter}, trial_count: int = 40):
    """A delta rule learns the value of a cue that is rewarded on 80% of trials."""
    values = simulate_learning(run.rng, run.n, rate, 0.8, trial_count)
    run.series("Value", values, x_label="trial", y_label="value")
    return {{"final_value": values[:, -1], "early_value": values[:, 4]}}
'''
CHOICE_TEMPLATE = '''

@check({target!r}, predicts={{"correct": above({bound})}}, control={{"drift": 0.0}},{vary})
def evidence_wins_{number}(run: Run, drift: float = {parameter}, step_count: int = 30):
    """A random walk with positive drift ends above zero."""
    return {{"correct": run.rng.normal(drift, 1, (run.n, step_count)).sum(axis=1) > 0}}
'''
DECAY_TEMPLATE = '''

@check(
    {target!r},
    predicts={{"remainder": below({bound}), "total": between(0.5, 1.01)}},
    control={{"rate": 0.0}},
    exact=True,
    basis="derivation",{vary}
)
def error_decays_{number}(run: Run, rate: float = {parameter}):
    """The prediction error decays geometrically, and the updates sum to the reward."""
    errors = (1 - rate) ** np.arange(30)
    run.series("Prediction error", errors, x_label="trial", y_label="error")
    return {{"remainder": errors[-1], "total": rate * errors.sum()}}
'''
# (template, name of its parameter, bounds that are met, met, met, borderline and missed)
VARIANTS = (
    (LEARNING_TEMPLATE, "rate", (0.4, 0.5, 0.6, 0.8, 0.95)),
    (CHOICE_TEMPLATE, "drift", (0.6, 0.65, 0.7, 0.9, 0.9999)),
    (DECAY_TEMPLATE, "rate", (0.1, 0.05, 0.01, 1e-4, 1e-9)),
)


def write_checks(root, seed):
    """Write `CHECK_COUNT` checks under `root`, each linked to a random claim of its corpus."""
    rng = random.Random(seed)
    claim_ids = sorted(path.stem for path in root.glob("record/claims.d/CLAIM-*.md"))
    sources = []
    for number in range(CHECK_COUNT):
        template, name, bounds = rng.choice(VARIANTS)
        is_swept = number % SWEPT_CHECK_INTERVAL == 0
        source = template.format(
            number=number,
            target=rng.choice(claim_ids),
            bound=rng.choice(bounds),
            parameter=round(rng.uniform(0.2, 0.3), 3),
            vary=f' vary={{"{name}": (0.01, 0.5)}},' if is_swept else "",
        )
        sources.append(source)
    (directory := root / "checks").mkdir()
    (directory / "_learning.py").write_text(SHARED_MODULE, encoding="utf-8")
    for start in range(0, CHECK_COUNT, CHECKS_PER_FILE):
        text = FILE_HEADER + "".join(sources[start : start + CHECKS_PER_FILE])
        (directory / f"study_{start // CHECKS_PER_FILE:02}.py").write_text(text, encoding="utf-8")
