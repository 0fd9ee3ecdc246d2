"""Figures for the page's template, with those that miss their limit marked."""

import warnings
from pathlib import Path

import jinja2
import pandas as pd

import ogive

FOLDER = Path(__file__).resolve().parent
LOWEST_COVERAGE, LARGEST_SIZE = 0.93, 0.065


class Cell:
    """One cell's rows of a study's table. Its levels are attributes."""

    def __init__(self, levels: dict, rows: pd.DataFrame) -> None:
        self.__dict__.update(levels)
        self._rows = rows.set_index(["measure", "statistic"])

    def _found(self, measure: str, statistic: str) -> tuple[float, float]:
        row = self._rows.loc[measure, statistic]
        return row["value"], row["mc_se"]

    def figure(self, measure: str, statistic: str = "mean", digits: int = 3) -> str:
        value, error = self._found(measure, statistic)
        return f"{value:z.{digits}f} ({error:.{digits}f})".replace("-", "−")

    def percent(self, measure: str, statistic: str = "mean", misses=lambda *_: False) -> str:
        if (measure, statistic) not in self._rows.index:
            return ""
        value, error = self._found(measure, statistic)
        text = f"{100 * value:.1f} ({100 * error:.1f})"
        return f"**{text}**" if misses(value, 2 * error) else text

    def coverage(self, measure: str) -> str:
        return self.percent(measure, "coverage", lambda own, noise: own + noise < LOWEST_COVERAGE)

    def size(self, measure: str) -> str:
        return self.percent(measure, "mean", lambda own, noise: own - noise > LARGEST_SIZE)


def cells_of(study: ogive.study.Study) -> list[Cell]:
    groups = study.table.groupby(study.factors, sort=False, dropna=False)
    return [
        Cell({k: None if pd.isna(v) else v for k, v in zip(study.factors, key, strict=True)}, rows)
        for key, rows in groups
    ]


def render(results: Path, **options) -> str:
    """`options` go to `run_study`."""
    studies = {}
    for grid in sorted((FOLDER / "grids").glob("*.toml")):
        # The page itself counts the replicates that gave no result.
        with warnings.catch_warnings(action="ignore", category=ogive.OgiveWarning):
            studies[grid.stem] = ogive.run_study(grid, results / grid.stem, **options)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    cells = {name: cells_of(study) for name, study in studies.items()}
    return environment.get_template("page.md.jinja").render(cells, studies=studies)
