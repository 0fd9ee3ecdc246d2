"""Simulation studies: a grid of cells, each replicated on its own random streams."""

from ogive.study.measures import Estimate, NotConverged
from ogive.study.result import Study
from ogive.study.run import run_study

__all__ = ["Estimate", "NotConverged", "Study", "run_study"]
