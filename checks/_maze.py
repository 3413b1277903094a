"""State and action indices of the maze, and the plots that its checks share."""

import numpy as np

from predictive import Run
from predictive.models.numerics import Floats

A, B, C = range(3)
LEFT, RIGHT = range(2)


def plot_by_state(run: Run, title: str, history: Floats, *, label: str, y_label: str) -> None:
    """Plot `history` (episodes, states, seeds), formatting `label` with each state's name."""
    run.series(
        title,
        {label.format(name): history[:, state].T for state, name in enumerate("ABC")},
        x=np.arange(1, len(history) + 1),
        x_label="episode",
        y_label=y_label,
    )


def plot_values(run: Run, title: str, values: Floats) -> None:
    plot_by_state(run, title, values, label="value of {}", y_label="value estimate")


def plot_turn_probabilities(run: Run, title: str, policy: Floats) -> None:
    plot_by_state(run, title, policy[:, LEFT], label="left turn at {}", y_label="probability")
