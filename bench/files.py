"""Reading big files beside pandas, and `ogive score` from file to file."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import ogive
from bench.harness import Row, against, benchmark, duration, timed
from ogive.data.files.output import write_csv

# A child's peak memory starts from its parent's, so a small launcher stands between.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def ratings(persons, items=35, seed=0):
    """Five categories, with a text identifier."""
    random = np.random.default_rng(seed)
    latent = random.normal(size=(persons, 1)) + random.normal(size=(persons, items))
    codes = np.digitize(latent, [-1.5, -0.5, 0.5, 1.5]).astype(np.int8) + 1
    table = pd.DataFrame(codes, columns=[f"Q{k + 1}" for k in range(items)])
    table.insert(0, "id", [f"P{k:07}" for k in range(persons)])
    return table


def booklets(persons=100_000, items=1000, length=50, seed=0):
    """A row per answer. Each person takes one of 40 booklets, which overlap by half."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(persons), length)
    item = (person % 40 * (items // 40) + np.tile(np.arange(length), persons)) % items
    logit = random.normal(0.7, 1, persons)[person] - random.normal(0, 0.7, items)[item]
    return pd.DataFrame(
        {
            "id": pd.Categorical.from_codes(person, [f"P{k:06}" for k in range(persons)]),
            "item": pd.Categorical.from_codes(item, [f"Q{k:04}" for k in range(items)]),
            "resp": (random.logistic(size=len(logit)) < logit).astype(np.int8),
        }
    )


def comparisons(count=1_000_000, objects=200, seed=0):
    random = np.random.default_rng(seed)
    first = random.integers(objects, size=count)
    second = (first + random.integers(1, objects, size=count)) % objects
    winner = np.where(random.random(count) < 0.5, first, second)
    names = [f"essay number {k}" for k in range(objects)]
    sides = {"object_a": first, "object_b": second, "winner": winner}
    return pd.DataFrame({k: pd.Categorical.from_codes(v, names) for k, v in sides.items()})


def saved(table, path):
    if path.suffix == ".parquet":
        table.to_parquet(path)
    else:
        with path.open("wb") as file:
            write_csv(table, file)
    return path


def run_command(*arguments):
    """Seconds and peak megabytes of an `ogive` command."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "ogive", *map(str, arguments)]
    start = time.perf_counter()
    peak = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


@benchmark("read")
def reading():
    """Both readers use their default threads."""
    random = np.random.default_rng(0)
    sliders = pd.DataFrame(random.uniform(0, 100, (200_000, 35)).round(2)).add_prefix("Q")
    letters = pd.DataFrame(random.choice([*"ABCD"], (100_000, 50))).add_prefix("Q")
    cases = (
        ("CSV, 500 × 20 ratings", ratings(500, 20), ogive.read_responses),
        ("CSV, 1,000,000 × 35 ratings", ratings(1_000_000), ogive.read_responses),
        ("CSV, 5,000 × 1,000 ratings", ratings(5000, 1000), ogive.read_responses),
        ("CSV, 200,000 × 35 decimals", sliders, ogive.read_responses),
        ("CSV, 100,000 × 50 letters", letters, ogive.read_responses),
        ("CSV, 1,000,000 text-labelled comparisons", comparisons(), ogive.read_comparisons),
    )
    with TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for work, table, read in cases:
            saved(table, path)
            ours, result = timed(lambda read=read: read(path), 3)
            theirs, expected = timed(lambda: pd.read_csv(path), 3)
            pd.testing.assert_frame_equal(result, expected)
            yield against(work, ours, "pandas.read_csv", theirs, None)
        saved(booklets(), path)
        ours, result = timed(lambda: ogive.read_responses(path), 3)
        theirs, expected = timed(lambda: ogive.long_responses(pd.read_csv(path)), 3)
        np.testing.assert_array_equal(result.answers, expected.answers)
        yield against(
            "Long CSV, 5,000,000 rows, to the sparse form",
            ours,
            "through pandas.read_csv",
            theirs,
            None,
        )


@benchmark("score-file")
def scoring():
    table = ratings(1_000_000)
    with TemporaryDirectory() as name:
        folder = Path(name)
        ogive.fit_dual(table[:5000]).bank.save(folder / "bank.json")
        for suffix in (".csv", ".parquet"):
            runs = []
            for copies in (1, 4):
                path = saved(pd.concat([table] * copies, ignore_index=True), folder / f"in{suffix}")
                out = ("--out", folder / f"out{suffix}", "--overwrite")
                runs.append(run_command("score", folder / "bank.json", path, *out))
            (seconds, small), (_, large) = runs
            work = f"ogive score, {suffix[1:]}, graded dual, 35 items"
            detail = f"1,000,000 rows in {duration(seconds)}, start-up included"
            yield Row(work, len(table) / seconds, detail, unit=" rows/s")
            detail = f"{large:.0f} MB for 4,000,000 rows; {small:.0f} MB for 1,000,000"
            yield Row(f"{work}, memory", large / small, detail, ceiling=1.2)


@benchmark("long-file")
def long_file():
    with TemporaryDirectory() as folder:
        path = saved(booklets(), Path(folder, "long.csv"))
        for command in (["sdt", path, "--m", 4], ["rasch-cj", path]):
            seconds, peak = run_command(*command, "--out", Path(folder, command[0]))
            work = f"ogive {command[0]}, 100,000 persons in 40 booklets from 1,000 items"
            yield Row(work, peak, duration(seconds), ceiling=1500, unit=" MB")
