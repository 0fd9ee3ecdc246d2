import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pandas as pd
import pytest

import ogive
from ogive.report.tables import as_block
from ogive.summary import Section
from tests.report import fits
from tests.report.fits import FAMILIES, Page
from tests.support import run_python

ANCHORS = pd.DataFrame({"item": "I1", "k": [1, 2], "tau": [0.0, 1.0]})
AWKWARD = [
    "<script>a</script>",
    '"><img src=x>',
    r"$\frac{$ and $x$",
    "=SUM(A1)",
    "{{ 7*7 }}",
    "_under & over",
    "数学",
    r"a\$b",
]


@pytest.mark.parametrize("family", FAMILIES)
def test_page_is_self_contained_and_labels_stay_text(family):
    fit = family(AWKWARD)
    page = Page(fit.report())
    assert set(AWKWARD) <= set(page.texts)
    assert set(AWKWARD) <= page.drawn
    assert len(page.images) >= 6
    for tag, attributes in page.tags:
        assert tag not in ("script", "link", "iframe")
        assert attributes.get("src", "data:").startswith("data:")
        assert attributes.get("href", "#").startswith("#")
    assert not any(node.tag.endswith("script") for image in page.images for node in image.iter())
    assert f"{fit.items['location'].iloc[0]:.3f}".replace("-", "−") in page.texts
    assert fit.methods().text in page.texts
    assert set(fit.methods().references) <= set(page.texts)

    notebook = Page(fit._repr_html_())
    assert set(AWKWARD) <= set(notebook.texts)
    assert not {"script", "img"} & {tag for tag, _ in notebook.tags}


def test_control_characters_leave_images_readable():
    page = Page(fits.dual(["a\x01b", "two\nlines", "x" * 500, "d"]).report())
    assert {"a b", "two lines"} <= page.drawn


@pytest.mark.parametrize("family", FAMILIES)
def test_a_failed_fit_says_so_first(family):
    fit = family()
    fit.failure = "<it> ran away."
    for source in (fit.report(), fit._repr_html_()):
        page = Page(source)
        assert page.texts[0] == "NOT CONVERGED."
        assert "<it> ran away." in page.texts[1]
        assert not page.images
    assert fit.methods().text.startswith("The fit did not converge")
    assert fit.plot().get_suptitle() == "NOT CONVERGED"
    with pytest.raises(ogive.InputError, match="did not converge"):
        fit.plot("curves")


def test_trouble_comes_before_the_summary_and_only_once():
    table = ogive.sdt.simulate(400, locations=[-2, -1.5, -1, -1, -0.5, 1.5]).responses.assign(
        easy=1
    )
    fit = ogive.fit_sdt(table, 4)
    texts = Page(fit.report()).texts
    (below_chance,) = [text for text in texts if "below chance" in text]
    assert "'I6'" in below_chance
    assert texts.index(fit.attention[0]) < texts.index(below_chance) < texts.index("Model")


def test_many_persons_make_a_small_page_that_names_none():
    table = ogive.dual.simulate(100_000, 6, "continuous", seed=1).responses
    source = ogive.fit_dual(table, id=[f"patient{k}" for k in range(len(table))]).report()
    assert len(source.encode()) < 2e6
    assert "patient" not in source + "".join(Page(source).drawn)


def test_page_depends_on_neither_settings_nor_threads():
    fit = fits.dual(fits.NAMES[:3])
    settings = dict(matplotlib.rcParams.copy().find_all("svg|text|axes"))
    plain = fit.report()
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        with ThreadPoolExecutor(2) as pool:
            assert set(pool.map(lambda _: fit.report(), range(2))) == {plain}
        assert matplotlib.rcParams["text.usetex"]
    assert dict(matplotlib.rcParams.find_all("svg|text|axes")) == settings


def test_saving_is_whole_or_nothing(tmp_path, monkeypatch):
    path = tmp_path / "report.html"
    path.write_text("earlier")
    path.chmod(0o600)
    report = fits.sdt(["é", "b", "c"]).report(path)
    assert path.read_text(encoding="utf-8") == report == pickle.loads(pickle.dumps(report))
    assert path.stat().st_mode & 0o777 == 0o600
    assert len(repr(report)) < 60
    assert Page(report._repr_html_()).tags[0][1]["srcdoc"] == report

    with pytest.raises(FileNotFoundError, match="absent"):
        report.save(tmp_path / "absent" / "report.html")

    def interrupt(*_):
        raise KeyboardInterrupt

    path.write_text("earlier")
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        report.save(path)
    assert path.read_text() == "earlier"
    assert os.listdir(tmp_path) == ["report.html"]


def test_cells_are_formatted_for_readers():
    table = pd.DataFrame(
        {
            "person": [20240001, 2, 3],
            "n": [12345, 0, 1],
            "location": [-0.0001, float("-inf"), 0],
            "p_adj": [1e-9, float("nan"), 0],
            "extreme": [True, False, False],
        }
    )
    block = as_block(Section("", table=table), 2)
    assert block.rows == [
        ("20240001", "12,345", "0.000", "< 0.001", "yes"),
        ("2", "0", "−∞", "–", "no"),
    ]
    assert block.hidden_rows == 1


@pytest.mark.parametrize(
    ("family", "options", "said", "unsaid"),
    [
        (fits.sdt, {}, "Warm, T. A.", "Wilson"),
        (fits.sdt, {"method": "approximate"}, "Wilson, E. B.", "Warm"),
        (fits.sdt, {"method": "joint"}, "joint maximum", "marginal"),
        (fits.rasch, {}, "sum to zero", "Plackett"),
        (fits.rasch, {"units": {"comparisons": 1}}, "every unit at 1", "unit estimated"),
        (fits.rasch, {"prior_sd": 2}, "normal prior with SD 2", "Anchored"),
        (fits.rasch, {"anchors": ANCHORS}, "Anchored items", "sum to zero"),
        (fits.dual, {"pdd_max": 4}, "truncated at 4", "grid"),
        (fits.dual, {"model": "continuous"}, "Pearson", "Olsson"),
        (fits.dual, {"mean_pdd": 0.2}, "set to 0.2", "identified"),
        (fits.dual, {"restrict": "equal_idd"}, "one common size", "least squares"),
        (fits.dual, {"restrict": "constant_pdd"}, "Everyone", "chi-square"),
    ],
)
def test_methods_describe_the_fit_that_was_made(family, options, said, unsaid):
    text = str(family(**options).methods())
    assert said in text
    assert unsaid not in text


def test_command_line_writes_the_report(tmp_path):
    ogive.sdt.simulate(100, 4).responses.to_csv(tmp_path / "answers.csv", index=False)
    run_python("-m", "ogive", "sdt", tmp_path / "answers.csv", "--m", 4, "--out", tmp_path / "out")
    page = Page((tmp_path / "out" / "report.html").read_text(encoding="utf-8"))
    assert "100 persons, 4 items" in page.texts


def test_pyplot_is_never_loaded():
    run_python(
        "-c",
        "import sys; from tests.report.fits import dual; fit = dual(); fit._repr_html_()\n"
        "assert 'matplotlib' not in sys.modules; fit.report(); fit.plot()._repr_png_()\n"
        "assert 'matplotlib.pyplot' not in sys.modules",
    )


@pytest.mark.parametrize("constant", [False, True])
def test_the_dual_summary_answers_with_the_simulated_test(constant):
    """With so few items, Q is below its degrees of freedom whether or not variances differ."""
    fit = ogive.fit_dual(ogive.dual.simulate(500, 8, constant_pdd=constant, seed=1).responses)
    p = fit.bootstrap_q()["p"]
    assert fit.lr_test["z"] < 0
    assert (p > 0.05) == constant
    assert f"{p:.3f}, from 199 samples" in fit.summary()
