import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from predictive.models.active_inference.pair_groups import group_active_pairs
from tests.support.active_inference import MAZE


@given(st.integers(0, 10_000), st.sampled_from([1, 3, 70, 2500]))
def test_group_active_pairs_covers_exactly_the_active_pairs(seed, agent_count):
    rng = np.random.default_rng(seed)
    is_active = rng.random((11, agent_count)) < rng.choice([0, 0.02, 0.5, 1], size=(11, 1))
    covered_pairs = set()
    for group in group_active_pairs(MAZE, is_active):
        covered_pairs.update(group.pairs.tolist())
        policies, agents = np.divmod(group.pairs, agent_count)
        assert_array_equal(agents[policies == 10], group.habit_agents)
        if block_count := group.actions.shape[1]:
            blocks = policies[policies < 10].reshape(block_count, -1)
            assert (MAZE.policies[:, blocks] == group.actions[..., None]).all()
    assert covered_pairs == set(np.flatnonzero(is_active).tolist())
