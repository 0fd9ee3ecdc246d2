"""`ogive serve` on loopback with one worker: request rates under wrk, memory, and batches."""

import json
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import ogive
from bench.files import ratings
from bench.harness import MissingPeer, Row, benchmark, duration, python_peer, timed
from tests.serving import serving


def wrk(port, path, script=None, seconds=2):
    """Requests done, their rate, and the latency percentiles, with 16 connections."""
    command = [
        "wrk",
        "-t1",
        "-c16",
        f"-d{seconds}s",
        "--latency",
        *(["-s", script] if script else []),
    ]
    report = subprocess.check_output([*command, f"http://127.0.0.1:{port}{path}"], text=True)
    assert "Non-2xx" not in report, report
    assert "Socket errors" not in report, report
    latencies = ", ".join(f"p{p} {time}" for p, time in re.findall(r"(50|90|99)% +(\S+)\n", report))
    done, rate = re.search(r"(\d+) requests in.*Requests/sec: +(\S+)", report, re.DOTALL).groups()
    return float(rate), int(done), latencies


def resident_megabytes(process):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024


def post(port, path, body, form="application/json"):
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("POST", path, body, {"Content-Type": form})
        reply = connection.getresponse()
        assert reply.status == 200, reply.read()
        return reply.read()


def single_rows(process, port, family, body, folder):
    script = folder / "post.lua"
    script.write_text(
        f'wrk.method = "POST"\nwrk.body = [[{body}]]\n'
        'wrk.headers["Content-Type"] = "application/json"\n'
    )
    path = f"/banks/{family}/score"
    runs = [(wrk(port, "/health"), wrk(port, path, script)) for _ in range(3)]
    health, single = (max(own) for own in zip(*runs, strict=True))
    detail = f"{single[0]:,.0f} a second ({single[2]}); health check {health[0]:,.0f}"
    yield Row(f"One person, {family}, 50 items", single[0] / health[0], detail, floor=0.7)

    before, done = resident_megabytes(process), 0
    while done < 100_000:
        done += wrk(port, path, script)[1]
    detail = f"{done:,} requests with no error, from {before:.0f} MB"
    yield Row(
        "Growth in memory", resident_megabytes(process) - before, detail, ceiling=2, unit=" MB"
    )


def batch_rows(port, table, single_body):
    from tests.test_server import ARROW, CSV, JSON, encoded

    for name, form in (("JSON", JSON), ("CSV", CSV), ("Arrow", ARROW)):
        request = (port, "/banks/dual/batch", encoded(table, form), form)
        seconds, _ = timed(lambda request=request: post(*request), 4)
        waits = []
        with ThreadPoolExecutor(1) as pool:
            batch = pool.submit(post, *request)
            while not batch.done():
                start = time.perf_counter()
                post(port, "/banks/dual/score", single_body)
                waits.append(time.perf_counter() - start)
                time.sleep(0.002)
            batch.result()
        detail = (
            f"{duration(seconds)}; meanwhile one person took {duration(np.median(waits))}, "
            f"at most {duration(max(waits))}"
        )
        work = f"Batch of {len(table):,} × 50, dual, {name}"
        yield Row(work, len(table) / seconds, detail, unit=" rows/s")


@benchmark("server")
def server():
    python_peer("fastapi")
    if not shutil.which("wrk"):
        raise MissingPeer("wrk")
    table = ratings(100_000, 50)
    graded = table[:2000].drop(columns="id")
    binary = (graded > 2).astype(int)
    fits = {
        "sdt": (ogive.fit_sdt(binary, 4), binary),
        "rasch": (ogive.fit_rasch_cj(binary), binary),
        "dual": (ogive.fit_dual(graded), graded),
    }
    with TemporaryDirectory() as name:
        folder = Path(name)
        for family, (fit, _) in fits.items():
            fit.bank.save(folder / f"{family}.json")
        with serving(*folder.iterdir()) as (process, port):
            for family, (fit, answers) in fits.items():
                body = json.dumps({"id": "P1", "responses": answers.iloc[0].to_dict()})
                reply = json.loads(post(port, f"/banks/{family}/score", body))
                assert reply["location"] == fit.bank.score(answers[:1]).location[0]
                yield from single_rows(process, port, family, body, folder)
            yield from batch_rows(port, table, body)
