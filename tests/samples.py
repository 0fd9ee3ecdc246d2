"""Small data sets for the tests of tables, files, commands and the server."""

from functools import cache

import numpy as np
import pandas as pd

import ogive

WORDS = ["Never", "Rarely", "Sometimes", "Often", "Always"]


def ratings(persons=300, items=6, seed=0):
    """Codes 1 to 5."""
    random = np.random.default_rng(seed)
    latent = random.normal(size=(persons, 1)) + random.normal(size=(persons, items))
    codes = np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]) + 1
    return pd.DataFrame(codes, columns=[f"Q{k + 1}" for k in range(items)])


def with_ids(table, name="id"):
    return table.assign(**{name: [f"{k:03}" for k in range(len(table))]})[[name, *table.columns]]


def worded(table):
    return table.map(lambda code: WORDS[int(code) - 1], na_action="ignore")


@cache
def ratings_bank():
    return ogive.fit_dual(ratings()).bank


@cache
def worded_bank():
    return ogive.fit_dual(worded(ratings()), categories=WORDS).bank
