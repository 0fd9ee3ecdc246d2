"""Run clang-tidy on the given C++ files, or on all, each under its baseline compile command."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory


def main() -> int:
    commands = json.loads(Path("build/python/compile_commands.json").read_text())
    baseline = [entry for entry in commands if "-DOGIVE_ISA=avx" not in entry["command"]]
    files = sys.argv[1:] or [entry["file"] for entry in baseline]
    # Clang does not ship omp.h; GCC's own folder has it, and is searched last.
    gcc_headers = subprocess.check_output(["g++", "-print-file-name=include"], text=True).strip()
    with TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(baseline))
        tidy = ["clang-tidy", "--quiet", "-p", folder, f"--extra-arg=-idirafter{gcc_headers}"]
        runs = pool.map(
            lambda file: subprocess.run([*tidy, file], capture_output=True, text=True), files
        )
        failed = [run for run in runs if run.returncode]
    for run in failed:
        print(run.stdout or run.stderr)
    print(f"clang-tidy: {len(files) - len(failed)} of {len(files)} files clean")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
