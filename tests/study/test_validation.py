import re

import pandas as pd

from tests.support import ROOT
from validation.page import Cell, render


def test_the_page_is_its_template_filled_from_the_grids(tmp_path):
    def without_figures(page):
        return re.sub(r"\|.*\|", lambda row: "|" * row[0].count("|"), page)

    page = render(tmp_path, replications=2, workers=1)
    kept = (ROOT / "docs" / "validation.md").read_text(encoding="utf-8")
    assert without_figures(page) == without_figures(kept)


def test_a_miss_must_exceed_two_monte_carlo_errors():
    def cell(statistic, value):
        row = {"measure": "x", "statistic": statistic, "value": value, "mc_se": 0.005}
        return Cell({}, pd.DataFrame([row]))

    assert cell("coverage", 0.921).coverage("x") == "92.1 (0.5)"
    assert cell("coverage", 0.919).coverage("x") == "**91.9 (0.5)**"
    assert cell("mean", 0.074).size("x") == "7.4 (0.5)"
    assert cell("mean", 0.076).size("x") == "**7.6 (0.5)**"
