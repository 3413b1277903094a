"""The memory layout of the pairs of policy and agent whose beliefs are updated together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from predictive.models.active_inference.memory import TrialPrior
from predictive.models.active_inference.task import Task
from predictive.models.numerics import Bools, Floats, Ints

_MAX_GROUP_ENTRY_COUNT = 24_000
"""The maximum belief entries per group. More exceed the CPU cache; fewer add call overhead."""

_BLOCK_OVERHEAD_PAIR_COUNT = 3
"""The number of pairs that cost as much as the matrix products' call overhead for one block."""


@dataclass(frozen=True)
class PairGroup:
    """Equally wide blocks of pairs that share a sequential policy, then pairs of the habit.

    Attributes:
        pairs: Flat indices into (J, n). A policy's last block is padded with repeats. (k,)
        actions: The actions of each block's policy. (T - 1, blocks)
        habit_agents: The agents of the habit's pairs.
    """

    pairs: Ints
    actions: Ints
    habit_agents: Ints

    def bind_products(
        self, task: Task, prior: TrialPrior, x: Floats, *, out: Floats
    ) -> Iterator[Callable[[], object]]:
        """Yield callables that together write Φ x_τ to `out[0, τ]` and Ψ x_{τ+1} to `out[1, τ]`.

        `x` is (T, S, k) and contiguous, and `out` is (2, T - 1, S, k).
        """
        # A view of x[:-1] and x[1:]. `sliding_window_view` takes longer than a small product.
        neighbors: Floats = np.ndarray(out.shape, x.dtype, x, strides=(x.strides[0], *x.strides))
        boundary = len(self.pairs) - len(self.habit_agents)
        if boundary:
            matrices = np.array([task.B, task.R]).take(self.actions, axis=1)
            shape = (*out.shape[:3], self.actions.shape[1], -1)
            views = [a[..., :boundary].reshape(shape).swapaxes(2, 3) for a in (neighbors, out)]
            yield partial(np.matmul, matrices, *views)
        if len(self.habit_agents):
            matrices = prior.habit_transitions.take(self.habit_agents, axis=-1)
            views = [array[..., boundary:] for array in (neighbors, out)]
            yield partial(np.einsum, "dabk,dmbk->dmak", matrices, views[0], out=views[1])


def group_active_pairs(task: Task, is_active: Bools) -> Iterator[PairGroup]:
    """Yield the pairs marked in `is_active` (J, n), in groups that fit in the CPU cache."""
    n = is_active.shape[1]
    entries_per_pair = len(task.utilities) * len(task.start_counts)
    max_pair_count = max(_MAX_GROUP_ENTRY_COUNT // entries_per_pair, 1)
    blocks = _arrange_blocks(is_active[:-1], max_pair_count)
    habit_agents = is_active[-1].nonzero()[0]
    while len(blocks) or len(habit_agents):
        block_count = max_pair_count // blocks.shape[1]
        group_blocks, blocks = blocks[:block_count], blocks[block_count:]
        # The habit's product is efficient only for many agents, so they are not spread thinly.
        fits = group_blocks.size + len(habit_agents) <= max_pair_count
        habit_count = max_pair_count if fits or not group_blocks.size else 0
        group_agents, habit_agents = habit_agents[:habit_count], habit_agents[habit_count:]
        yield PairGroup(
            np.concatenate([group_blocks.ravel(), is_active.size - n + group_agents]),
            task.policies.take(group_blocks[:, 0] // n, axis=1),
            group_agents,
        )


def _arrange_blocks(is_active: Bools, max_width: int) -> Ints:
    """Return the flat indices of the active pairs as (blocks, width), one policy in each block.

    The width is the one that minimizes the cost of padding plus the overhead of more blocks.
    """
    pairs, pair_counts = is_active.ravel().nonzero()[0], is_active.sum(axis=1)
    largest_count = max(*pair_counts.tolist(), 1)
    is_used = pair_counts > 0
    if largest_count <= max_width and len(pairs) == largest_count * np.count_nonzero(is_used):
        return pairs.reshape(-1, largest_count)
    width = -(-largest_count // -(-largest_count // max_width))
    widths = -(-width // 2 ** np.arange(width.bit_length()))
    block_counts = -(-pair_counts // widths[:, None])
    best = (block_counts.sum(axis=1) * (widths + _BLOCK_OVERHEAD_PAIR_COUNT)).argmin()
    repeat_counts = np.ones_like(pairs)
    padding = block_counts[best] * widths[best] - pair_counts
    repeat_counts[pair_counts.cumsum()[is_used] - 1] += padding[is_used]
    return pairs.repeat(repeat_counts).reshape(-1, widths[best])
