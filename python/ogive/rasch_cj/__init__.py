"""One Rasch scale from responses, paired comparisons and rankings."""

from ogive.rasch_cj.result import Invariance, RaschFit
from ogive.rasch_cj.simulate import Simulation, simulate

__all__ = ["Invariance", "RaschFit", "Simulation", "simulate"]
