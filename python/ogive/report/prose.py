"""What a family writes about a fit, and the parts of it that families share."""

from dataclasses import dataclass

import pandas as pd

from ogive.errors import quoted

# Beyond this mean square an item or judge is pointed out. It is a convention, not a test.
MISFIT = 1.5

WARM = (
    "Warm, T. A. (1989). Weighted likelihood estimation of ability in item response theory. "
    "Psychometrika, 54(3), 427–450."
)
MEAN_SQUARE_TERMS = {
    "Infit": "Observed over expected squared residuals, weighted towards well-targeted "
    "observations. The model expects 1; more is noisier.",
    "Outfit": "As infit but unweighted, so a few very surprising observations can raise it.",
    "Separation": "The share of the estimates' variance that is not measurement error.",
}


@dataclass(frozen=True, repr=False)
class Methods:
    """A paragraph for a paper, and the works that it cites."""

    text: str
    references: list[str]

    def __repr__(self) -> str:
        return "\n\n".join([self.text, *self.references])


def methods_from(sentences: list[str], works: list[str], converged: bool) -> Methods:
    """Keeps those of `works` whose first author the sentences name."""
    from ogive import __version__

    opening = [] if converged else ["The fit did not converge, so its estimates are not valid."]
    closing = f"The analysis used ogive {__version__}."
    text = " ".join([*opening, *filter(None, sentences), closing])
    return Methods(text, sorted(work for work in works if work.split(",")[0] in text))


def finding(what: str, names: "pd.Series[str]") -> list[str]:
    """A line for the report's list of things to check; none if there are no names."""
    return [f"{what}: {quoted(names.unique())}."] if len(names) else []


def misfits(table: pd.DataFrame, column: str) -> list[str]:
    worst = table[table["infit"] > MISFIT].sort_values("infit", ascending=False)
    what = f"{column.capitalize()}s much noisier than the model expects (infit above {MISFIT})"
    return finding(what, worst[column])
