"""The sections of a Rasch fit's summary."""

from typing import TYPE_CHECKING

import pandas as pd

from ogive.summary import Section, figure

if TYPE_CHECKING:
    from ogive.rasch_cj.result import RaschFit

_LEVEL = 0.05
_RELIABILITY_NAMES = {
    "items": "Item separation",
    "persons": "Person separation",
    "comparisons_separation": "Comparisons, scale separation",
    "comparisons_split_half": "Comparisons, split halves of judges",
    "rankings_separation": "Rankings, scale separation",
    "rankings_split_half": "Rankings, split halves of judges",
}


def rasch_sections(fit: "RaschFit") -> list[Section]:
    facts = {"Log-likelihood": figure(fit.loglik), "Iterations": str(fit.iterations)}
    if fit.mode == "persons" and len(fit.frames) > 1:
        facts["Unit estimator"] = fit.unit_estimator
    sections = [Section("Frames", facts, fit.units)]
    if fit.mode == "persons" and fit.tests is not None:
        sections.append(Section("Tests", table=fit.tests))
    if not fit.converged:
        return sections
    sections += _agreement(fit)
    reliability = {_RELIABILITY_NAMES[key]: figure(own) for key, own in fit.reliability.items()}
    sections += [Section("Reliability", reliability), Section("Items", table=_items(fit))]
    if len(fit.persons):
        sections.append(Section("Persons", _person_facts(fit.persons)))
    if fit.judges is not None:
        worst_first = fit.judges.sort_values("infit", ascending=False)
        sections.append(Section("Judges, by infit", table=worst_first))
    return sections


def _agreement(fit: "RaschFit") -> list[Section]:
    facts = {}
    if (lr := fit.invariance.lr) is not None and lr["df"].iloc[0] > 0:
        statistic, df, p = lr.iloc[0]
        test = f"{figure(statistic, 2)} on {df:.0f} df, p = {figure(p, 4)}"
        facts["Likelihood ratio"] = "withheld" if pd.isna(p) else test
    contrasts = getattr(fit.invariance, fit.mode)
    differing = contrasts[contrasts["p_adj"] < _LEVEL]
    if len(contrasts):
        facts["Contrasts"] = f"{len(differing):,} of {len(contrasts):,} differ (Holm, {_LEVEL:.0%})"
    table = differing.drop(columns=["z", "p"]).dropna(axis="columns", how="all")
    return [Section("Do the frames agree?", facts, table)] if facts else []


def _items(fit: "RaschFit") -> pd.DataFrame:
    items = fit.items
    if len(fit.frames) == 1:
        items = items.drop(columns=f"location_{fit.reference}", errors="ignore")
    if "extreme" in items and not items["extreme"].any():
        items = items.drop(columns="extreme")
    if len(fit.item_fit) and fit.item_fit["item"].is_unique:
        items = items.merge(fit.item_fit[["item", "infit", "outfit"]], on="item", how="left")
    return items


def _person_facts(persons: pd.DataFrame) -> dict[str, str]:
    return {
        "Measured": f"{persons['location'].count():,} of {len(persons):,}",
        "Extreme": f"{persons['extreme'].sum():,}",
        "Mean and SD": f"{figure(persons['location'].mean())}, {figure(persons['location'].std())}",
        "Median SE": figure(persons["se"].median()),
    }
