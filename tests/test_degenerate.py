"""Degenerate tables give results that are finite or flagged, or else an InputError."""

import re
from contextlib import suppress
from functools import cached_property, partial

import numpy as np
import pytest

import ogive

pytestmark = pytest.mark.filterwarnings("ignore::ogive.OgiveWarning")


def tables(usual):
    """By name, from 60 persons' answers to 6 items."""
    usual, random = usual.to_numpy(float), np.random.default_rng(0)
    low, high = usual.min(), usual.max()
    row, item = np.indices(usual.shape)
    return {
        "no rows": usual[:0],
        "no items": usual[:, :0],
        "one person": usual[:1],
        "three persons": usual[:3],
        "one item": usual[:, :1],
        "two items": usual[:, :2],
        "all missing": usual * np.nan,
        "nearly all missing": np.where(random.random(usual.shape) < 0.9, np.nan, usual),
        "one answer each": np.where(row % 6 == item, usual, np.nan),
        "an empty item": np.where(item == 0, np.nan, usual),
        "disconnected": np.where(row % 2 == item // 3, usual, np.nan),
        "all constant": np.full_like(usual, high),
        "a constant item": np.where(item == 0, high, usual),
        "nearly all constant": np.where(row > 1, high, usual),
        "one item repeated": usual[:, [0] * 6],
        "two persons repeated": usual[[0, 1] * 30],
        "a perfect order": np.where(row % 7 > item, high, low),
        "an infinity": np.where(row + item == 0, -np.inf, usual),
        "a huge code": np.where(row + item == 0, 1e300, usual),
        "huge codes": usual * 1e300,
        "tiny codes": usual * 1e-300,
    }


def sdt(method):
    return ogive.sdt.simulate(60, 6, seed=1).responses, partial(ogive.fit_sdt, m=4, method=method)


def dual(model):
    return ogive.dual.simulate(60, 6, model, seed=1).responses, partial(ogive.fit_dual, model=model)


def rasch(objects, n_comparisons=400, **options):
    data = ogive.rasch_cj.simulate(
        60, 6, n_categories=3, n_comparisons=n_comparisons, n_judges=3, objects=objects, seed=1
    )
    options |= {"objects": objects, "anchors": data.anchors if objects == "persons" else None}
    return data.responses, partial(ogive.fit_rasch_cj, comparisons=data.comparisons, **options)


METHODS = {
    **{method: partial(sdt, method) for method in ("marginal", "approximate", "joint")},
    **{model: partial(dual, model) for model in ("binary", "graded", "continuous")},
    "conditional": partial(rasch, "items", 0),
    "items": partial(rasch, "items"),
    "persons": partial(rasch, "persons"),
    "persons jointly": partial(rasch, "persons", unit_estimator="joint"),
}


def assert_finite_or_flagged(table, columns, name):
    usual = np.asarray(table.get("status", "ok") == "ok") & ~np.asarray(table.get("extreme", False))
    finite = np.isfinite(table[columns]).all(axis=1)
    assert (finite | ~usual).all(), name


def use_results(fit, name):
    for attribute in dir(type(fit)):
        if isinstance(getattr(type(fit), attribute), property | cached_property):
            with suppress(ogive.InputError):
                getattr(fit, attribute)
    if fit.family == "dual":
        fit.bootstrap_fit(3)
        fit.moderation()
    for text in (fit.summary(), fit.methods().text, fit._repr_html_()):
        assert not re.search(r"\bnan\b", text), name
    if fit.converged:
        assert_finite_or_flagged(fit.persons, ["location", "se"], name)
        assert np.isfinite(fit.items["location"]).all() or fit.notes, name


def use_bank(fit, table, path, name):
    fit.bank.save(path)
    bank = ogive.load_bank(path)
    assert bank == fit.bank, name
    assert_finite_or_flagged(bank.score(table), ["location", "se"], name)
    with suppress(ogive.InputError):  # some banks have no person distribution
        assert_finite_or_flagged(bank.plausible_values(table, 1, seed=1), ["location_1"], name)


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_tables(method, tmp_path):
    usual, calibrate = METHODS[method]()
    fits = {}
    for name, table in tables(usual).items():
        try:
            fits[name] = fit = calibrate(table, threads=1)
        except ogive.InputError:
            continue
        use_results(fit, name)
        if fit.has_bank:
            use_bank(fit, table, tmp_path / "bank.json", name)
    assert fits
    assert not {"no rows", "no items", "an infinity"} & set(fits)

    # Drawing is slow, so each method reports on one of its fits.
    chosen = list(fits.values())[list(METHODS).index(method) % len(fits)]
    assert chosen.title in chosen.report()
