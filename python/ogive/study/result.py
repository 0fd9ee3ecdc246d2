"""A study's tables."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ogive.atomic import replacing
from ogive.cached import cached_table
from ogive.study.grid import Cell, Grid
from ogive.study.recipe import REQUIRED
from ogive.study.replicates import Outcome
from ogive.study.statistics import Statistic, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study:
    """Made by `ogive.run_study`.

    Attributes:
        factors: The names of the settings that vary.
        n_run: The replicates that this call ran; the others were read from disk.
        n_failed, n_not_converged: Over the whole grid.
    """

    def __init__(self, grid: Grid, outcomes: list[list[Outcome]], n_run: int) -> None:
        self._cells = [
            ({name: _level(grid, cell, name) for name in grid.factors}, own)
            for cell, own in zip(grid.cells, outcomes, strict=True)
        ]
        self.factors = grid.factors
        self.n_run = n_run
        self.n_replicates = sum(map(len, outcomes))
        statuses = Counter(outcome.status for own in outcomes for outcome in own)
        self.n_failed, self.n_not_converged = statuses["failed"], statuses["not_converged"]

    @cached_table
    def table(self) -> pd.DataFrame:
        """A row per cell, measure and statistic: `value` and `mc_se`, from `n_used` replicates."""
        rows = []
        for levels, outcomes in self._cells:
            statuses = Counter(outcome.status for outcome in outcomes)
            counts = {"replications": len(outcomes)}
            counts |= {status: statuses[status] for status in ("failed", "not_converged")}
            by_measure: dict[str, list[Any]] = {}
            for outcome in outcomes:
                for name, value in outcome.measures.items():
                    by_measure.setdefault(name, []).append(value)
            found = [(name, own) for name in by_measure for own in summarise(by_measure[name])]
            # A cell in which nothing worked keeps a row.
            for name, own in found or [("", Statistic("", math.nan, math.nan, 0))]:
                rows.append({**levels, "measure": name, **own._asdict(), **counts})
        return pd.DataFrame(rows)

    @cached_table
    def replicates(self) -> pd.DataFrame:
        """A row per replicate, with its `status`, `message` and measures."""
        rows = []
        for levels, outcomes in self._cells:
            for number, status, message, measures in outcomes:
                own = {**levels, "replicate": number, "status": status, "message": message}
                row = dict(own)
                for name, value in measures.items():
                    if isinstance(value, dict):
                        row |= {f"{name}.{part}": value[part] for part in value if part != "errors"}
                    else:
                        row[f"{name}.value" if name in own else name] = value
                rows.append(row)
        return pd.DataFrame(rows)

    @property
    def problems(self) -> str:
        """A sentence on the replicates that gave no result; empty if there are none."""
        reasons = Counter(
            own.message for _, outcomes in self._cells for own in outcomes if own.status != "ok"
        )
        if not reasons:
            return ""
        return (
            f"Of {self.n_replicates:,} replicates, {self.n_failed:,} failed and "
            f"{self.n_not_converged:,} did not converge; the statistics describe the rest. The "
            f"commonest reason: {reasons.most_common(1)[0][0]}"
        )

    def plot(
        self,
        by: str | None = None,
        *,
        measure: str | Sequence[str] | None = None,
        statistic: str | Sequence[str] | None = None,
    ) -> "Figure":
        """A panel per measure and statistic against the factor `by`, ± 2 Monte Carlo errors."""
        from ogive.study.plots import plot_by_factor

        return plot_by_factor(self.table, self.factors, by, measure, statistic)

    def _save(self, folder: Path) -> None:
        from ogive.data.files.output import write_csv

        for name, table in (("summary.csv", self.table), ("replicates.csv", self.replicates)):
            with replacing(folder / name) as file:
                write_csv(table, file)

    def __repr__(self) -> str:
        return (
            f"<ogive Study: {len(self._cells):,} cells, {self.n_replicates:,} replicates, "
            f"{self.n_failed:,} failed, {self.n_not_converged:,} not converged>"
        )


def _level(grid: Grid, cell: Cell, name: str) -> Any:
    """Lists and mappings become text, so that tables can be grouped by them."""
    value = cell.settings.get(name, grid.recipe.defaults.get(name))
    if value is None or value is REQUIRED:
        return None
    fits_a_column = isinstance(value, str | float) or (
        isinstance(value, int) and abs(value) < 2**63
    )
    return value if fits_a_column else str(value)
