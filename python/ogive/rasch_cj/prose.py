"""A Rasch fit in words: its methods paragraph, things to check, and the terms of its tables."""

import math

import pandas as pd

from ogive.rasch_cj.result import RaschFit
from ogive.rasch_cj.summary import _LEVEL as LEVEL
from ogive.report.prose import MEAN_SQUARE_TERMS, WARM, Methods, finding, methods_from, misfits

__all__ = ["LEVEL", "TERMS", "contrasts", "findings", "methods"]

_WORKS = [
    "Bradley, R. A., & Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The "
    "method of paired comparisons. Biometrika, 39, 324–345.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics, 6, 65–70.",
    "Masters, G. N. (1982). A Rasch model for partial credit scoring. Psychometrika, 47(2), "
    "149–174.",
    "McGrane, J. rasch (R package). github.com/drjoshmcgrane/rasch",
    WARM,
]

TERMS = {
    "Frame": "One source of evidence: a test, the comparisons or the rankings.",
    "Unit": "How sharply a frame tells locations apart, relative to the first frame.",
    "Location": "A place on the common scale, in logits of the first frame.",
    "Contrasts": "Differences between two frames' own estimates of one item or person.",
    "Extreme": "At an end of all the evidence, as with a full score, so that maximum likelihood "
    "has no finite estimate.",
    **MEAN_SQUARE_TERMS,
}


def methods(fit: RaschFit) -> Methods:
    is_binary = len(fit.thresholds) <= len(fit.items)
    model = "the Rasch model" if is_binary else "the partial credit model (Masters, 1982)"
    tests = f" to {len(fit._tests)} tests" if len(fit._tests) > 1 else ""
    sources = {
        "persons": f"the responses of {{:,}} persons{tests} under {model}",
        "comparisons": "{:,} paired comparisons under the model of Bradley and Terry (1952)",
        "rankings": "{:,} rankings under the Plackett-Luce model",
    }
    used = [text.format(fit.n[name]) for name, text in sources.items() if fit.n[name]]
    evidence = " and ".join(filter(None, [", ".join(used[:-1]), *used[-1:]]))
    describe = _item_mode if fit.mode == "items" else _person_mode
    return methods_from([*describe(fit, evidence), *_agreement(fit)], _WORKS, fit.converged)


def _item_mode(fit: RaschFit, evidence: str) -> list[str]:
    conditional = (
        ", conditioning the responses on each person's total score; persons with extreme scores "
        "add nothing to this and are not counted"
    )
    return [
        f"The {len(fit.items):,} items were calibrated from {evidence}.",
        f"Estimation was by maximum likelihood{conditional if fit._tests else ''}.",
        "As the objects had few judgements each, the unit was estimated first, with their "
        "locations integrated out (Laplace approximation)."
        if fit._is_corrected
        else "",
        _prior(fit),
        _origin(fit),
        "Standard errors come from the observed information.",
        "Persons were then measured by weighted likelihood (Warm, 1989)." if fit._tests else "",
    ]


def _person_mode(fit: RaschFit, evidence: str) -> list[str]:
    placed = "Persons were placed by joint maximum likelihood."
    if fit.is_adaptive:
        placed = (
            "As the pairing was adaptive, each person was placed by their likelihood with the "
            "others integrated out."
        )
    scales = (
        "Units and shifts were estimated with the persons integrated out (Laplace approximation)."
        if fit._is_corrected
        else ""
    )
    extreme = "Extreme persons with responses were measured by weighted likelihood (Warm, 1989)."
    return [
        f"Persons were measured from {evidence}, with the items' thresholds fixed at known values.",
        scales,
        "As persons were judged within classes, their mean was allowed to follow their class's."
        if fit.has_classes
        else "",
        placed if scales or fit.is_adaptive else "Estimation was by joint maximum likelihood.",
        _prior(fit),
        extreme if fit.persons["extreme"].any() else "",
    ]


def _prior(fit: RaschFit) -> str:
    sd = float(fit.prior_sd or math.inf)
    return f"Locations had a normal prior with SD {sd:g}." if math.isfinite(sd) else ""


def _origin(fit: RaschFit) -> str:
    if (fit.items["se"] == 0).any():
        return "Anchored items, held at known values, set the origin."
    return "Item locations sum to zero." if abs(fit.items["location"].mean()) < 1e-8 else ""


def _agreement(fit: RaschFit) -> list[str]:
    if len(fit.frames) == 1:
        return []
    estimated = fit.units["frame"][fit.units["estimated"]]
    units = (
        f"a unit estimated for {' and '.join(estimated)}" if len(estimated) else "every unit at 1"
    )
    lr = fit.invariance.lr
    has_lr = lr is not None and lr["p"].notna().any()
    return [
        "The sources were combined on one scale by the method of the R package rasch (McGrane), "
        f"with {fit.reference} as the reference and {units}.",
        "A likelihood-ratio test compared this scale with a scale per source." if has_lr else "",
        "The sources' separate estimates were contrasted one by one, with p values adjusted for "
        "multiplicity (Holm, 1979)."
        if len(contrasts(fit))
        else "",
    ]


def contrasts(fit: RaschFit) -> pd.DataFrame:
    """Either mode's contrasts, with the columns `object` and `against`."""
    table: pd.DataFrame = getattr(fit.invariance, fit.mode)
    if fit.mode == "persons":
        return table.assign(object=table["person"], against="responses")
    pairs = zip(table["item"], table["threshold"], strict=True)
    keys = [item if pd.isna(k) else f"{item}:{k:.0f}" for item, k in pairs]
    return table.assign(object=keys)


def findings(fit: RaschFit) -> list[str]:
    found = []
    if (lr := fit.invariance.lr) is not None and lr["p"].iloc[0] < LEVEL:
        found.append(f"The frames do not agree on one scale (likelihood ratio, p < {LEVEL}).")
    table = contrasts(fit)
    differing = table[table["p_adj"] < LEVEL].sort_values("p_adj")["object"]
    found += finding(f"{fit.mode.capitalize()} that the frames place differently", differing)
    if fit.mode == "items" and fit.converged:
        disordered = fit.item_fit["item"][fit.item_fit["disordered"]]
        found += finding("Items whose thresholds are disordered", disordered)
    found += misfits(fit.item_fit, "item")
    return found + ([] if fit.judges is None else misfits(fit.judges, "judge"))
