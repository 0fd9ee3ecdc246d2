"""The numbers of R's rasch_cj, and of other programs on real data."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import ogive
from tests.support import ROOT, assert_close, reference

SIMULATED = sorted(p.name for p in (ROOT / "tests/reference/rasch_cj").iterdir() if p.is_dir())
REAL = ["real_cj_proofs", "real_icehockey", "real_nascar", "real_verbal_3cat", "real_verbal_binary"]
REFUSALS = {
    "refuse_category_mismatch": "does not use the same scores",
    "refuse_constant_unjudged": "Nothing locates",
    "refuse_disconnected": "2 groups",
    "refuse_persons_orphans": "have no responses",
    "refuse_persons_unlinked": "No judgement links",
}


def run(folder, call):
    def read(name):
        return None if name is None else pd.read_csv(folder / name)

    tables = [read(name) for name in call["responses"]]
    responses = (
        dict(zip(call["tests"], tables, strict=True)) if call["tests"] else next(iter(tables), None)
    )
    return ogive.fit_rasch_cj(
        responses,
        read(call["comparisons"]),
        read(call["rankings"]),
        anchors=read(call["anchors"]),
        unit_estimator="joint",
        **{
            key: call[key]
            for key in ("objects", "units", "id", "items", "na_codes", "maxit", "tol")
        },
    )


def compare(actual, expected, tolerance, name):
    if isinstance(expected, dict) and "values" in expected:
        assert list(actual.index) == list(actual.columns) == expected["names"], name
        assert_close(actual, expected["values"], tolerance, name)
    elif isinstance(expected, dict):
        for key, own in expected.items():
            part = actual[key] if isinstance(actual, dict) else getattr(actual, key)
            compare(part, own, tolerance, f"{name}.{key}")
    elif isinstance(actual, pd.DataFrame):
        assert len(actual) == len(expected), name
        for column in expected[0] if expected else ():
            values = [row[column] for row in expected]
            if actual[column].dtype.kind == "f":
                wanted = np.array([np.nan if value is None else float(value) for value in values])
                assert_close(actual[column], wanted, tolerance, f"{name}.{column}")
                assert list(actual[column][np.isinf(wanted)]) == list(wanted[np.isinf(wanted)])
            else:
                plain = [None if pd.isna(own) else own for own in actual[column]]
                assert plain == values, (name, column)
    elif isinstance(expected, float):
        assert_close(actual, expected, tolerance, name)
    else:
        assert actual == expected, name


@pytest.mark.kernel
@pytest.mark.parametrize("case", SIMULATED + REAL)
def test_reference_case(case):
    folder = reference("rasch_cj", case)
    call, expected = (json.loads((folder / f"{n}.json").read_text()) for n in ("call", "expected"))
    if "refused" in expected:
        with pytest.raises(ogive.InputError, match=REFUSALS[case]):
            run(folder, call)
        return
    with warnings.catch_warnings(action="ignore", category=ogive.OgiveWarning):
        fit = run(folder, call)
    compare(fit, expected, call["tolerance"], case)
    assert fit.converged == (not fit.collapsed_units and not fit.runaway_units)
    assert fit.summary().startswith("Rasch" if fit.converged else "NOT CONVERGED")
    assert {"items", "persons", "units"} <= fit.tables().keys()
