"""Running compilers and compiled programs, for tests and benchmarks."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np


def run(*command, cwd=None, input=None, **environment):
    """Its output. CMake and Ninja may come from this Python environment."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        input=input,
        env={**os.environ, "PATH": path, **environment},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def as_text(answers):
    return "\n".join(" ".join(map(repr, row)) for row in np.asarray(answers, float).tolist()) + "\n"
