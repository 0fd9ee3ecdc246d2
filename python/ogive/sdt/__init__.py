"""Signal detection for m-alternative forced choice: items and persons in d′."""

from ogive.sdt.analyses import (
    compare_conditions,
    fit_tasks,
    item_correlations,
    method_agreement,
    person_correlations,
    rasch_comparison,
)
from ogive.sdt.counts import score_counts
from ogive.sdt.fit import fit_sdt
from ogive.sdt.link import dprime, log_probabilities
from ogive.sdt.published import bank_table
from ogive.sdt.result import SdtFit
from ogive.sdt.simulate import Simulation, simulate

__all__ = [
    "SdtFit",
    "Simulation",
    "bank_table",
    "compare_conditions",
    "dprime",
    "fit_sdt",
    "fit_tasks",
    "item_correlations",
    "log_probabilities",
    "method_agreement",
    "person_correlations",
    "rasch_comparison",
    "score_counts",
    "simulate",
]
