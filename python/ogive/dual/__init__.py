"""Dual Thurstonian models: each person's trait and consistency."""

from ogive.dual.fit import polychoric
from ogive.dual.persons import PersonAnalysis, analyse_persons
from ogive.dual.result import DualFit
from ogive.dual.settings import prior_from_limit
from ogive.dual.simulate import Simulation, simulate

__all__ = [
    "DualFit",
    "PersonAnalysis",
    "Simulation",
    "analyse_persons",
    "polychoric",
    "prior_from_limit",
    "simulate",
]
