"""The body of a dual fit's summary."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from ogive.summary import Section, figure

if TYPE_CHECKING:
    from ogive.dual.result import DualFit


def dual_sections(fit: "DualFit") -> list[Section]:
    sections = [_model(fit), _factor_fit(fit, fit._quick_indices), _persons(fit), _reliability(fit)]
    if not fit.constant_pdd:
        sections.append(_variance_test(fit))
    return [*sections, Section("Items", table=fit.items[["item", "loading", "location", "idd"]])]


def _model(fit: "DualFit") -> Section:
    cap = f", cut off at {fit.pdd_max:g}" if fit.pdd_max else ""
    prior = f"{fit.prior['scale']:.3g} / chi-square({fit.prior['df']:g}){cap}"
    nodes = fit.trait_prior
    return Section(
        "Model",
        {
            "Answers": f"{fit.scale[0]:g} to {fit.scale[1]:g}, taken as {fit.model}",
            "Mean person variance": f"{figure(fit.mean_pdd)} (marker item {fit.marker})",
            "Variance prior": "none: one variance for everyone" if fit.constant_pdd else prior,
            "Trait prior": "standard normal" if nodes is None else f"{len(nodes)} weighted nodes",
            "Grid": "sized from the test"
            if fit.quadrature == "auto"
            else f"{fit.quadrature} x {fit.quadrature}",
        },
    )


def _factor_fit(fit: "DualFit", indices: dict[str, float]) -> Section:
    def listed(*names: str) -> str:
        return ", ".join(f"{name.upper()} {figure(indices[name])}" for name in names)

    facts = {"Residuals": listed("rmsr", "gfi"), "Factor strength": listed("ecv", "h")}
    if not math.isnan(indices["chisq"]):
        statistic = f"{figure(indices['chisq'], 1)} on {indices['df']:,} df"
        facts["Adjusted chi-square"] = f"{statistic}; {listed('rmsea', 'cfi')}"
    elif indices["df"] > 0:
        facts["Adjusted chi-square"] = "not computed here; see fit_indices"
    if not math.isnan(indices.get("rmsea_t", math.nan)):
        rows = zip(("RMSEA", "CFI"), fit.t_size["value"], fit.t_size["label"], strict=False)
        facts["T-size"] = ", ".join(
            f"{name} {figure(value)} ({label})" for name, value, label in rows
        )
    return Section("Fit of one factor", facts)


def _persons(fit: "DualFit") -> Section:
    persons, trait = fit.persons, fit.persons["location"]
    low, median, high = persons["pdd"].quantile([0.05, 0.5, 0.95])
    facts = {
        "Trait": f"mean {figure(trait.mean())}, SD {figure(trait.std())}, "
        f"median SE {figure(persons['se'].median())}",
        "Variance (pdd)": f"median {figure(median)}; 90% between {figure(low)} and {figure(high)}",
    }
    if uniform := int(persons["uniform"].sum()):
        facts["One answer throughout"] = (
            f"{uniform:,}, who may only seem consistent (column uniform)"
        )
    return Section("Persons", facts)


def _reliability(fit: "DualFit") -> Section:
    forms = {"empirical": "_empirical", "split-half": "_split_half", "from posterior SDs": ""}
    rows = {"trait": "theta"} | ({} if fit.constant_pdd else {"variance": "pdd"})
    columns = {
        form: [fit.reliability[key + suffix] for key in rows.values()]
        for form, suffix in forms.items()
    }
    return Section("Reliability", table=pd.DataFrame({"score": list(rows), **columns}))


def _variance_test(fit: "DualFit") -> Section:
    """Shows no z: in a short test it can be far below 0 although variances plainly differ."""
    test, simulated = fit.lr_test, fit._quick_q_test
    return Section(
        "Do persons differ in variance?",
        {
            "Q": f"{figure(test['q'], 1)} for {test['df']:,} persons",
            "p": "not computed here; see bootstrap_q"
            if simulated is None
            else f"{figure(simulated['p'])}, from {len(simulated['simulated'])} samples simulated "
            "with one variance",
            "Mean likelihood ratio": figure(test["mean_lr"]),
        },
    )
