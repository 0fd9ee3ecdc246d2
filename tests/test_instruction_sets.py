"""Tests marked `kernel` run again under each older instruction set."""

import pytest

import ogive
from tests.support import run_python

SETS = ["baseline", "avx2", "avx512"]


@pytest.mark.parametrize("older", SETS[: SETS.index(ogive.instruction_set)])
def test_kernel_tests_pass_on_older_instruction_sets(older):
    chosen = run_python(
        "-c", "import ogive; print(ogive.instruction_set)", OGIVE_INSTRUCTION_SET=older
    )
    assert chosen.stdout.strip() == older
    run_python(
        "-m", "pytest", "-q", "-x", "-m", "kernel", timeout=1800, OGIVE_INSTRUCTION_SET=older
    )
