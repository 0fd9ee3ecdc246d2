"""One person per call from C, beside mirt's call for one Rasch person."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import ogive
from bench.harness import against, benchmark, timed
from bench.rasch_cj import scorers
from tests.native.programs import as_text, run
from tests.support import ROOT

PERSONS = 200


@benchmark("C1")
def one_person_from_c():
    rasch, fscores = scorers(PERSONS)
    rows = rasch.responses.to_numpy(int)[:, None]
    theirs = min(timed(lambda m=m: [fscores(row, m) for row in rows])[0] for m in ("wle", "eap"))
    choices = ogive.sdt.simulate(2000, 50, [2, 3, 4, 5, 6] * 10).responses
    ratings = ogive.dual.simulate(PERSONS, 50, seed=1)
    cases = (
        ("Rasch", rasch.bank, rasch.responses, 200),
        ("SDT", ogive.fit_sdt(choices, [2, 3, 4, 5, 6] * 10).bank, choices[:PERSONS], 200),
        ("graded dual", ratings.bank, ratings.responses, 20),
    )
    library = ROOT / "build/python"
    flags = [f"-I{ROOT}/cpp/include", f"-L{library}", f"-Wl,-rpath,{library}", "-logive"]
    with TemporaryDirectory() as folder:
        program, path = Path(folder, "embedding"), Path(folder, "bank.json")
        run("cc", "-O2", ROOT / "bench/embedding.c", "-o", program, *flags)
        for family, bank, answers, floor in cases:
            bank.save(path)
            ours, total = map(float, run(program, path, PERSONS, input=as_text(answers)).split())
            np.testing.assert_allclose(total, bank.score(answers).location.sum(), atol=1e-9)
            work = f"One person per C call, {family}, 50 items"
            yield against(work, ours, "mirt", theirs / PERSONS, floor)
