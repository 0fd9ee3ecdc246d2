"""Calibration of the dual models."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ogive import _core
from ogive.data.labels import Categories, MissingCodes, labels_by_item
from ogive.data.responses import Responses, item_columns
from ogive.data.tables import TableLike
from ogive.dual.result import DualFit
from ogive.dual.settings import TraitPrior, core_scale, core_scoring, optional_number
from ogive.options import one_of, thread_count

MODELS = ("auto", "binary", "graded", "continuous")
RESTRICTIONS = ("constant_pdd", "equal_idd")


def fit_dual(
    responses: TableLike,
    model: str = "auto",
    *,
    scale: Sequence[float] | None = None,
    prior_df: float = 5,
    prior_scale: float | None = None,
    pdd_max: float | None = None,
    quadrature: int | str = "auto",
    restrict: str | Sequence[str] | None = None,
    mean_pdd: float | None = None,
    trait_prior: TraitPrior | str | None = None,
    id: object = None,
    items: Sequence[Any] | None = None,
    na_codes: object = None,
    categories: Categories | None = None,
    threads: int | None = None,
) -> DualFit:
    """Calibrate a dual Thurstonian model (Ferrando, 2019) on a persons × items table of ratings.

    Args:
        model: "auto" takes two values as binary, whole numbers spanning up to 11 categories as
            graded, and anything else as continuous.
        scale: The lowest and highest possible answer. By default, those observed.
        prior_df, prior_scale: The person variance has the prior prior_scale / χ²(prior_df). By
            default its mean is the calibrated mean variance.
        pdd_max: Truncates that prior.
        quadrature: "auto" sizes the grid from the test; 40 is the article's 40 × 40 grid.
        restrict: "constant_pdd" (one variance for everyone), "equal_idd" (one for all items), or
            both.
        mean_pdd: A mean person variance smaller than the marker item allows.
        trait_prior: (nodes, weights) in place of the standard normal, or "empirical" to estimate
            the weights.
        id, items: The identifier column (or one value per row), and the item columns.
        na_codes: Codes that mean missing.
        categories: Worded answers from lowest to highest, or a mapping from answer to code; either
            may be given by item.
        threads: By default OMP_NUM_THREADS, else all processors.
    """
    listed = restrict if isinstance(restrict, list | tuple | set) else [restrict]
    restrictions = [one_of("restrict", name, RESTRICTIONS) for name in listed if name is not None]
    estimate_prior = isinstance(trait_prior, str) and trait_prior == "empirical"
    given_prior: Any = None if estimate_prior else trait_prior
    count = thread_count(threads)
    data = _ratings(responses, id, items, na_codes, categories, count)
    options = _core.dual.Options(
        model=one_of("model", model, MODELS),
        scale=_declared_scale(scale, data),
        mean_pdd=optional_number("mean_pdd", mean_pdd),
        equal_idd="equal_idd" in restrictions,
        estimate_trait_prior=estimate_prior,
        columns_are_items=items is not None,
        scoring=core_scoring(
            prior_df, prior_scale, pdd_max, quadrature, "constant_pdd" in restrictions, given_prior
        ),
    )
    return DualFit(_core.dual.calibrate(data.core, options, count), data, options, count)


def polychoric(
    responses: TableLike,
    *,
    scale: Sequence[float] | None = None,
    id: object = None,
    items: Sequence[Any] | None = None,
    na_codes: object = None,
    categories: Categories | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Two-step polychoric correlations (tetrachoric for two categories), from complete pairs."""
    count = thread_count(threads)
    data = _ratings(responses, id, items, na_codes, categories, count)
    matrix = _core.dual.polychoric(
        data.core, items is not None, _declared_scale(scale, data), count
    )
    names = pd.Index(data.items)
    return pd.DataFrame(matrix, index=names, columns=names)


def _ratings(
    responses: TableLike,
    id: object,
    items: Sequence[Any] | None,
    na_codes: object,
    categories: Categories | None,
    threads: int,
) -> Responses:
    columns = item_columns(responses, id=id, items=items)
    missing = MissingCodes.declared(na_codes)
    labels = labels_by_item(categories, columns.items, first_code=1, keep_numbers=True)
    return columns.checked(columns.with_declared_order(labels, 1, missing), missing, threads)


def _declared_scale(scale: Sequence[float] | None, data: Responses) -> Any:
    """Categories for every item declare the scale too."""
    if scale is None and all(data.labels):
        codes = [code for labels in data.labels for code in labels.values()]
        scale = (min(codes), max(codes))
    return core_scale(scale)
