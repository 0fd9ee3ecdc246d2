"""Stray codes and foreign columns are refused, and awkward but real answers are not."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import ogive

pytestmark = pytest.mark.filterwarnings("ignore::ogive.OgiveWarning")


def latent(persons=150):
    draws = np.random.default_rng(3).normal(size=(persons, 7))
    return 0.7 * (draws[:, :1] + draws[:, 1:])


def chosen(codes, shares, persons=150):
    cuts = np.cumsum(shares) / np.sum(shares)
    return np.array(codes, float)[np.searchsorted(cuts, special.ndtr(latent(persons)))]


def slider(mean=50, sd=25, persons=150):
    return np.clip(np.round(mean + sd * latent(persons)), 0, 100)


def ratings(persons=150):
    return chosen([1, 2, 3, 4, 5], [1] * 5, persons)


def with_values(table, *values):
    table[: len(values), 2] = values
    return table


@pytest.mark.parametrize(
    "table",
    [
        with_values(slider(90, 7), 0, 0),
        with_values(slider(5, 9), 100, 100),
        with_values(slider(), 450),
        with_values(np.round(np.exp(6.5 + 0.3 * latent())), 3000, 3000),
        with_values(chosen(range(15), range(15, 0, -1)), 22),
        with_values(chosen([2.5, 3, 3.5, 4, 4.5, 5], [1] * 6), 1, 1),
        chosen([*range(8), 10, 15, 20, 25, 30], [55, 8, 8, 5, 3, 4, 1, 3, 4, 3, 2, 1, 5]),
        chosen([0, 10, 25, 50, 60, 70, 75, 80, 85, 90, 95, 98, 99, 100], [1] * 14),
        latent().argsort(axis=0).argsort(axis=0) + 1,
    ],
)
def test_real_answers_are_accepted(table):
    assert ogive.fit_dual(table).scale == (table.min(), table.max())


@pytest.mark.parametrize(
    ("table", "values"),
    [
        (ratings(), [8]),
        (ratings(), [12, 33, 44]),
        (ratings(), [8, 9] * 10 + [-9] * 10),
        (chosen([0, 1], [1, 1]), [9, -9]),
        (ratings() / 2, [99]),
        (np.round(slider() / 5), [99]),
        (slider(), [-999]),
        (slider(), [-9, -9, -8]),
        (slider(), [500, 500]),
        (slider(), [996, 997, 998, 999] * 2),
        (slider() / 100, [-1, -1]),
    ],
)
def test_stray_codes_are_refused(table, values):
    table = with_values(table.copy(), *values)
    with pytest.raises(ogive.InputError, match=rf"value {values[0]} in row 1, item 'I3'.*na_codes"):
        ogive.fit_dual(table)
    assert ogive.fit_dual(table, na_codes=values).converged


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (ratings(12), np.arange(1, 13)),
        (ratings(15), np.arange(15) % 7 + 18),
        (slider(), np.delete(np.arange(1, 154), [5, 40, 41])),
        (slider(), 1_000_000 + 7919 * np.arange(150)),
    ],
)
def test_foreign_columns_are_refused_unless_listed(table, column):
    table = pd.DataFrame(table, columns=list("abcdef")).assign(subject=column)
    with pytest.raises(ogive.InputError, match="'subject' does not look like an item"):
        ogive.fit_dual(table)
    assert len(ogive.fit_dual(table, items=list(table), scale=(0, 1e7)).items) == 7


def test_polychoric_takes_a_declared_scale():
    expected = ogive.dual.polychoric(ratings())
    gapped = np.where(ratings() == 5, 10, ratings())
    for declared in ({"scale": (0, 10)}, {"categories": range(11)}):
        np.testing.assert_allclose(ogive.dual.polychoric(gapped, **declared), expected, atol=1e-12)
