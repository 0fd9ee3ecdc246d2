"""Calibration from responses, comparisons and rankings together."""

import math
from collections.abc import Sequence
from typing import Any

from ogive import _core
from ogive.data.labels import Categories
from ogive.data.responses import Responses
from ogive.data.tables import TableLike, as_series
from ogive.errors import InputError
from ogive.options import number, one_of, thread_count, whole_number
from ogive.rasch_cj.columns import judgement_columns, texts
from ogive.rasch_cj.inputs import Anchors, fixed_units, read_tests
from ogive.rasch_cj.result import RaschFit

OBJECTS = ("items", "persons")
UNIT_ESTIMATORS = ("corrected", "joint")
DIRECTIONS = ("higher", "lower")


def fit_rasch_cj(
    responses: TableLike = None,
    comparisons: TableLike = None,
    rankings: TableLike = None,
    *,
    objects: str = "items",
    units: object = None,
    anchors: object = None,
    unit_estimator: str = "corrected",
    maxit: int = 200,
    tol: float = 1e-8,
    id: object = None,
    items: Sequence[Any] | None = None,
    na_codes: object = None,
    categories: Categories | None = None,
    threads: int | None = None,
    object_a: str = "object_a",
    object_b: str = "object_b",
    winner: str = "winner",
    threshold_a: str | None = "threshold_a",
    threshold_b: str | None = "threshold_b",
    ranking: str = "ranking",
    item: str = "item",
    rank: str = "rank",
    threshold: str | None = "threshold",
    judge: str | None = None,
    count: str | None = None,
    winner_is: str = "higher",
    top_k: int | bool | None = None,
    prior_sd: float | None = None,
    exact: bool | None = None,
) -> RaschFit:
    """Put items, or persons, on one Rasch scale, with a unit for each source of evidence.

    Args:
        responses: A persons × items table of scores, or a mapping of such tables by test name.
        comparisons: A row per comparison: `object_a`, `object_b` and `winner`.
        rankings: A row per ranked object: `ranking`, `item` and `rank`.
        objects: What was judged: "items", or "persons", which needs `anchors`.
        units: The frames whose unit is fixed, as `{"comparisons": 1}`.
        anchors: Known thresholds: a fit, a bank, a table of `item`, `k` and `tau`, a mapping by
            item, or a mapping of these by test. They set the origin.
        unit_estimator: "corrected" integrates out persons, and objects with few judgements and no
            responses; "joint" is the published estimator, which is then biased.
        id: The column that identifies persons, or a value per row.
        items: The columns to use, in order.
        na_codes: Codes that mean missing.
        categories: Worded answers from lowest to highest, or a mapping to their codes.
        object_a, object_b, winner, threshold_a, threshold_b: Columns of `comparisons`.
        ranking, item, rank, threshold: Columns of `rankings`.
        judge: The column of judges; by default one named "judge", if there is one.
        count: The column that counts identical judgements; likewise "count".
        winner_is: Whether winners and first ranks are "higher" or "lower" on the scale.
        top_k: Only this many places of a ranking are in order, and its other objects lie below
            them. True is for ballots: each ranked row is a choice among all the ranked objects.
            If no ranking has more than `top_k` rows, the data must show whether they are ballots.
        prior_sd: A normal prior on the locations, which makes every one finite.
        exact: Whether to invert the information matrix or to sample from it, in person mode or for
            a lone table of judgements. By default errors are exact for up to 5,000 objects.
    """
    count_of_threads = thread_count(threads)
    known = Anchors().add(anchors)
    tests = read_tests(responses, id, items, na_codes, categories, known, count_of_threads)
    options = _core.rasch_cj.Options(
        objects=one_of("objects", objects, OBJECTS),
        unit_estimator=one_of("unit_estimator", unit_estimator, UNIT_ESTIMATORS),
        winner_is=one_of("winner_is", winner_is, DIRECTIONS),
        fixed_units=fixed_units(units),
        anchors=known.core,
        top_k=_places(top_k),
        prior_sd=math.inf if prior_sd is None else number("prior_sd", prior_sd),
        declared_items=[
            name
            for test in tests.values()
            for name, labels in zip(test.items, test.labels, strict=True)
            if labels
        ],
        columns_are_items=items is not None,
        max_iterations=whole_number("maxit", maxit),
        tolerance=number("tol", tol),
        exact=None if exact is None else bool(exact),
    )
    notes = [note for test in tests.values() for note in test.notes]
    shared = {"judge": judge, "count": count}
    paired = ranked = None
    if comparisons is not None:
        sides = {"object_a": object_a, "object_b": object_b, "winner": winner}
        names = sides | {"threshold_a": threshold_a, "threshold_b": threshold_b} | shared
        paired = judgement_columns(comparisons, "comparisons", names, notes)
    if rankings is not None:
        names = {"ranking": ranking, "item": item, "rank": rank, "threshold": threshold} | shared
        ranked = judgement_columns(rankings, "rankings", names, notes)
    for role, name in shared.items():
        if name is not None and role not in (paired or {}) and role not in (ranked or {}):
            raise InputError(
                f"No table of judgements has a column '{name}' for {role}. Correct it."
            )

    listed = [
        (name or "", test.core, _identifiers(test) if objects == "persons" else [])
        for name, test in tests.items()
    ]
    core = _core.rasch_cj.fit(listed, paired, ranked, options, count_of_threads)
    return RaschFit(core, objects, unit_estimator, prior_sd, tests, notes, count_of_threads)


def _places(top_k: int | bool | None) -> int:
    if top_k is None or isinstance(top_k, bool):
        return int(_core.rasch_cj.EVERY_PLACE) if top_k else 0
    return whole_number("top_k", top_k)


def _identifiers(test: Responses) -> list[str]:
    return texts(as_series(test.persons.labels())) if test.persons.has_labels else []
