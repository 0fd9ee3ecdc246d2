"""A real `ogive serve` on a free loopback port, for tests and benchmarks."""

import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*arguments, workers=1):
    """Gives the process and its port, once every worker is ready."""
    options = ["--host", "127.0.0.1", "--port", "0", "--workers", str(workers)]
    command = [sys.executable, "-m", "ogive", "serve", *map(str, arguments), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            log = ""
            while log.count("startup complete") < workers or "running on" not in log:
                log += (line := process.stderr.readline())
                assert line, log
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", log)[1])
        finally:
            process.terminate()
            process.wait(60)
