"""Programs in C, C++ and R, built against the installed library and compared with Python."""

import io
import json
import re
import shutil
import sysconfig
from http.client import HTTPConnection
from pathlib import Path

import pandas as pd
import pytest

import ogive
from tests.bank.archive import answers_and_cases, assert_same_scores, bank_path
from tests.native.programs import as_text, run
from tests.serving import serving
from tests.support import ROOT, assert_close, run_python

pytestmark = pytest.mark.filterwarnings("ignore::ogive.OgiveWarning")
BANKS = ["v1_sdt", "v1_rasch_cj_recoded", "v1_dual_graded", "v1_dual_continuous"]


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def read_csv(text):
    return pd.read_csv(io.BytesIO(text.encode()), engine="pyarrow")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed from the objects of `make build`, then moved, as a package would be."""
    folder = tmp_path_factory.mktemp("ogive")
    where = ["--component", "library", "--prefix", folder / "staged"]
    run("cmake", "--install", ROOT / "build/python", *where)
    return (folder / "staged").rename(folder / "prefix")


@pytest.fixture(scope="module")
def libraries(prefix):
    return next(prefix.rglob("pkgconfig")).parent


@pytest.fixture(scope="module")
def programs(prefix):
    folder = prefix.parent / "programs"
    settings = ["-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    run("cmake", "-S", ROOT / "tests/native", "-B", folder, *settings)
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module")
def r_example(prefix, libraries):
    need("Rscript")
    folder = shutil.copytree(ROOT / "examples/r", prefix.parent / "r")
    flags = {
        "PKG_CPPFLAGS": f"-I{prefix}/include",
        "PKG_LIBS": f"-L{libraries} -Wl,-rpath,{libraries} -logive",
    }
    run("R", "CMD", "SHLIB", "glue.c", cwd=folder, **flags)
    return folder


@pytest.fixture(scope="module")
def port():
    with serving(*map(bank_path, BANKS)) as (_, number):
        yield number


@pytest.mark.parametrize("interface", ["command line", "C", "C++", "R", "HTTP"])
@pytest.mark.parametrize("name", BANKS)
def test_every_interface_gives_the_scores_of_python(name, interface, request, tmp_path):
    path = bank_path(name)
    bank, answers = ogive.load_bank(path), answers_and_cases(name)[0]
    table = pd.DataFrame(answers, columns=bank.item_names)
    if interface == "command line":
        table.to_csv(tmp_path / "answers.csv", index=False)
        scores = read_csv(run_python("-m", "ogive", "score", path, tmp_path / "answers.csv").stdout)
    elif interface == "HTTP":
        persons = [{"responses": row} for row in json.loads(table.to_json(orient="records"))]
        connection = HTTPConnection("127.0.0.1", request.getfixturevalue("port"))
        body, headers = json.dumps({"persons": persons}), {"Content-Type": "application/json"}
        connection.request("POST", f"/banks/{name}/batch", body, headers)
        scores = pd.DataFrame(json.load(connection.getresponse())["scores"])
        connection.close()
    elif interface == "R":
        folder = request.getfixturevalue("r_example")
        scores = read_csv(run("Rscript", "score.R", path, cwd=folder, input=as_text(answers)))
    else:
        program = "score" if interface == "C" else "score_batch"
        folder = request.getfixturevalue("programs")
        scores = read_csv(run(folder / program, path, input=as_text(answers)))
    # R prints 15 digits. The others agree to the last bit.
    assert_same_scores(scores, bank.score(table), 1e-14 if interface == "R" else 0)


@pytest.mark.parametrize("family", ["sdt", "rasch_cj", "dual"])
def test_c_calibrates_as_python_does(family, programs, tmp_path):
    answers = getattr(ogive, family).simulate(500, 8, missing=0.1, seed=1).responses.to_numpy(float)
    fit = getattr(ogive, f"fit_{family}")(answers, *[4] * (family == "sdt"))
    path = tmp_path / "bank.json"
    items = read_csv(
        run(programs / "calibrate", family, *answers.shape, path, input=as_text(answers))
    )
    assert list(items.item) == list(fit.items.item)
    assert_close(items.location, fit.items.location, 0)
    assert ogive.load_bank(path) == fit.bank


def test_the_c_and_cpp_tests_pass(programs):
    run("ctest", "--test-dir", programs, "--output-on-failure", "--no-tests=error")


def test_pkg_config_builds_the_c_example(libraries, tmp_path):
    need("pkg-config")
    search = {"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}
    assert run("pkg-config", "--modversion", "ogive", **search).strip() == ogive.__version__
    flags = run("pkg-config", "--cflags", "--libs", "ogive", **search).split()
    run("cc", ROOT / "examples/c/score.c", "-o", tmp_path / "score", *flags)
    search = {"LD_LIBRARY_PATH": str(libraries)}
    assert ",ok,5,1" in run(tmp_path / "score", bank_path("v1_sdt"), input="1 0 1 0 1 0", **search)


def test_the_library_has_a_soname_and_exports_only_its_interface(prefix, libraries):
    need("readelf")
    dynamic = run("readelf", "--dynamic", libraries / "libogive.so")
    assert f"[libogive.so.{ogive.__version__.rsplit('.', 1)[0]}]" in dynamic
    assert "python" not in dynamic
    assert "NODELETE" in dynamic
    symbols = run("nm", "--dynamic", "--defined-only", libraries / "libogive.so").split()[2::3]
    declared = re.findall(r"OGIVE_API .*?(\w+)\(", (prefix / "include/ogive/ogive.h").read_text())
    assert {name for name in symbols if "5ogive" not in name} == set(declared)


def test_downloaded_headers_serve_where_none_are_installed(tmp_path):
    """Local folders laid out as the archives are stand in for the download."""
    packages = Path(sysconfig.get_path("purelib"))
    folders = {
        "EIGEN": packages / "cmeel.prefix/include/eigen3",
        "JSON": packages / "nlohmann_json",
    }
    settings = [f"-DFETCHCONTENT_SOURCE_DIR_{name}={path}" for name, path in folders.items()]
    settings += [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Eigen3", "nlohmann_json")]
    run("cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", *settings)
    commands = json.loads((tmp_path / "compile_commands.json").read_text())
    for source, header in (("kernels/spectrum.cpp", "EIGEN"), ("bank/json.cpp", "JSON")):
        command = next(entry["command"] for entry in commands if entry["file"].endswith(source))
        assert str(folders[header]) in run("sh", "-c", f"{command} -M -MF -", cwd=tmp_path)
