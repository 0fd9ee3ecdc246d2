"""Print each benchmark beside its peer: `python -m bench [NAME...]`. Exits 1 if a limit fails."""

import os
import pkgutil
import sys
from importlib import import_module

# Peers get one thread and their best kernels. These must be set before NumPy loads.
for variable in ("OMP", "OPENBLAS", "MKL", "RAYON"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)


def main(names: list[str]) -> int:
    import bench
    import ogive
    from bench.harness import BENCHMARKS, MissingPeer

    for module in pkgutil.iter_modules(bench.__path__):
        if module.name != "__main__":
            import_module(f"bench.{module.name}")
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"Unknown: {', '.join(unknown)}. The benchmarks are {', '.join(BENCHMARKS)}.")

    print(f"ogive {ogive.__version__}, {ogive.instruction_set}\n")
    print("| Row | Work | Measured | Limit | Goal | Detail |\n|---|---|---|---|---|---|")
    failures = 0
    for name in names or BENCHMARKS:
        try:
            for row in BENCHMARKS[name]():
                limit = (
                    f"≥ {row.floor:g}" if row.floor else f"≤ {row.ceiling:g}" if row.ceiling else ""
                )
                measured = (
                    f"{row.value:,.{2 if row.value < 10 else 0}f}{row.unit.replace('x', '×')}"
                )
                verdict = "" if row.holds else " MISSED"
                cells = (name, row.work, measured, limit + verdict, row.goal or "", row.detail)
                print("|", " | ".join(map(str, cells)), "|", flush=True)
                failures += not row.holds
        except MissingPeer as peer:
            print(f"| {name} | skipped: {peer} is not installed | | | | |")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
