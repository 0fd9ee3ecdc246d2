"""Helpers shared by the tests."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent


def reference(family, case):
    """A reference case. Those on other people's data run only where they lie beside the project."""
    for folder in (ROOT / "tests" / "reference", ROOT.parent / "shared" / "reference"):
        if (path := folder / family / case).exists():
            return path
    pytest.skip(f"the real data set {case} is not here")


def assert_close(actual, expected, tolerance, name="values"):
    """Within tolerance × max(1, |expected|). None stands for any value that is not finite."""
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    assert actual.shape == expected.shape, name
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(np.isfinite(actual), finite, err_msg=name)
    error = np.abs(actual[finite] - expected[finite]) / np.maximum(1, np.abs(expected[finite]))
    assert error.max(initial=0) <= tolerance, f"{name}: error {error.max():.3g}"


def run_python(*arguments, check=True, timeout=600, **environment):
    """Runs a fresh interpreter in the project's root, with extra environment variables."""
    run = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=ROOT,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert not check or run.returncode == 0, run.stdout + run.stderr
    return run
