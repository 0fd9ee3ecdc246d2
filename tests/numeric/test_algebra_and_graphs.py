"""The tiled factorisations and the graph searches, through the fits that rest on them."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array, csgraph

import ogive
from ogive.rasch_cj import simulate
from tests.rasch_cj import twins
from tests.support import assert_close


@pytest.mark.kernel
@pytest.mark.parametrize("size", [2, 9, 127, 128, 129, 257, 400])
def test_inverses_match_numpy_on_either_side_of_a_tile(size):
    table = simulate(0, size, n_comparisons=40 * size, seed=size).comparisons
    fit = ogive.fit_rasch_cj(comparisons=table)
    lists = twins.lists_of(table, fit.items["item"])
    gradient, information = twins.choice_derivatives(lists, fit.items["location"].to_numpy())
    expected = np.linalg.inv(information + 1 / size) - 1 / size
    assert_close(gradient, np.zeros(size), 1e-6)
    assert_close(fit.cov, expected, 1e-11)
    assert_close(fit.items["se"] ** 2, np.diag(expected), 1e-11)
    assert fit.cov.equals(ogive.fit_rasch_cj(comparisons=table, threads=1).cov)


@pytest.mark.parametrize("seed", range(5))
def test_strong_components_match_scipy(seed):
    table = simulate(0, 200, n_comparisons=500, seed=seed).comparisons
    items = twins.fit_quietly(comparisons=table).items
    winners, losers = twins.lists_of(table, items["item"]).T
    graph = coo_array((np.ones(len(table)), (winners, losers)), (200, 200))
    labels = csgraph.connected_components(graph, connection="strong")[1]
    assert list(items["extreme"]) == list(labels != np.bincount(labels).argmax())


def test_a_chain_of_many_objects_needs_no_deep_recursion():
    chain = np.arange(200_000)
    table = pd.DataFrame({"object_a": chain, "object_b": chain + 1, "winner": chain})
    with pytest.raises(ogive.InputError, match="no finite location"):
        ogive.fit_rasch_cj(comparisons=table)
