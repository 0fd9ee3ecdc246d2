import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.special import ndtr

import ogive
from ogive.plotting.curves import bands_of
from tests.report import fits
from tests.report.fits import FAMILIES


def assert_points_are_band_means(axes, persons, scores):
    bands, _ = bands_of(persons)
    frame = pd.DataFrame({"x": persons["location"].to_numpy(), "y": np.asarray(scores, float)})
    expected = frame[bands >= 0].groupby(bands[bands >= 0]).mean()
    assert len(expected) >= 3
    np.testing.assert_allclose(axes.lines[1].get_xydata(), expected, atol=1e-10)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_kind_is_a_figure(family):
    fit = family()
    for kind in fit.plot_kinds:
        figure = fit.plot(kind)
        assert isinstance(figure, Figure)
        assert figure.canvas.manager is None
        assert any(axes.has_data() for axes in figure.axes), kind
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_refusals_name_the_choices():
    fit = fits.dual(model="continuous")
    for kind, options, message in [
        ("pie", {}, "no plot 'pie'. Use one of 'map', .*'information'"),
        (["map"], {}, "Use one of"),
        ("thresholds", {}, "continuous items have no thresholds"),
        ("curves", {"item": "I1"}, "no option 'item'. Use 'items'"),
        ("curves", {"items": ["I1", "nine"]}, "'nine'.*'I1'"),
        ("person_curves", {"persons": []}, "1 to 24"),
    ]:
        with pytest.raises(ogive.InputError, match=message):
            fit.plot(kind, **options)


@pytest.mark.parametrize("model", ["binary", "graded", "continuous"])
@pytest.mark.parametrize("long", [False, True])
def test_dual_points_are_observed_means(model, long):
    table = ogive.dual.simulate(5000, 6, model, missing=0.1, seed=2).responses
    given = table.fillna(-99)
    if long:
        cells = given.reset_index(names="id").melt("id", var_name="item", value_name="resp")
        given = ogive.long_responses(cells)
    fit = ogive.fit_dual(given, na_codes=[-99])
    persons = fit.persons.assign(extreme=fit.persons["uniform"] & (model == "binary"))
    for axes, item in zip(fit.plot("curves", items=["I5", "I2"]).axes, ["I5", "I2"], strict=True):
        assert axes.get_title("left") == item
        assert_points_are_band_means(axes, persons, table[item])


def test_sdt_curves_and_information_follow_the_model():
    fit = fits.sdt()
    x, y = fit.plot("curves", items="I3").axes[0].lines[0].get_data()
    log_p, _ = ogive.sdt.log_probabilities(x - fit.items["location"][2], 4)
    np.testing.assert_allclose(y, np.exp(log_p), atol=1e-9)
    line = fit.plot("information").axes[1].lines[0]
    persons = fit.persons
    np.testing.assert_allclose(
        np.interp(persons["location"], *line.get_data()), persons["se"], 2e-3
    )


def test_person_curve_uses_the_persons_variance_and_reflects_reversed_items():
    table = ogive.dual.simulate(2000, 5, "binary", loadings=[0.8, 0.8, -0.65, 0.5, 0.5], seed=3)
    fit = ogive.fit_dual(table.responses)
    assert fit.items["loading"].abs().rank()[2] == 3
    _, curve, points = fit.plot("person_curves", persons="P7").axes[0].lines
    trait, pdd = fit.persons.loc[6, ["location", "pdd"]]
    expected = ndtr((trait - curve.get_xdata()) / np.sqrt(pdd + fit.items["idd"][2]))
    np.testing.assert_allclose(curve.get_ydata(), expected, atol=1e-9)
    answers = table.responses.iloc[6].to_numpy()
    np.testing.assert_array_equal(points.get_ydata(), np.abs(answers - [0, 0, 1, 0, 0]))


def test_map_counts_every_person_and_item():
    fit = fits.sdt([f"question {k}" for k in range(300)], 150)
    totals = [sum(bar.get_width() for bar in axes.patches) for axes in fit.plot("map").axes]
    assert totals == [fit.persons["location"].count(), fit.items["location"].count()]


def test_chosen_persons_get_their_own_intervals():
    fit = fits.dual(id=range(1000, 1200))
    (axes,) = fit.plot("intervals", persons=[1003, "1010"]).axes
    rows = fit.persons.iloc[[3, 10]].sort_values("location")
    assert [tick.get_text() for tick in axes.get_yticklabels()] == list(map(str, rows["person"]))
    drawn = np.array(axes.collections[0].get_segments())[:, :, 0]
    np.testing.assert_allclose(drawn, rows[["lower", "upper"]])


def test_the_articles_figures_by_task_condition_and_set():
    m = [2, 3] * 8
    table = ogive.sdt.simulate(120, 16, m, seed=4).responses
    fit = ogive.fit_sdt(table, m, method="approximate")
    tasks = ogive.sdt.fit_tasks(table, m, ["_a", "$b$"] * 8, method="approximate")
    condition = np.array(["on", "off"] * 60)

    figure = fit.plot("distributions", condition=condition, tasks=tasks)
    assert len(figure.axes) == 3
    x, y = figure.axes[0].lines[0].get_data()
    name = figure.axes[0].lines[0].get_label()
    np.testing.assert_array_equal(
        x[1:], np.sort(fit.persons["location"][condition == name].dropna())
    )
    assert (y[0], y[-1]) == (0, 1)

    assert len(fit.plot("precision", tasks=tasks).legends[0].get_texts()) == 2
    sets = ["odd"] * 8 + ["even"] * 8
    (x0, y0), (x1, y1) = fit.plot("rasch", sets=sets).axes[0].lines[1].get_xydata()
    assert (y1 - y0) / (x1 - x0) == pytest.approx(
        ogive.sdt.rasch_comparison(fit, sets).lines.slope[0]
    )


def test_questions_with_one_stem_stay_distinct():
    fit = fits.sdt([f"During the last month, how often did you feel {k} things?" for k in range(6)])
    titles = [axes.get_title("left") for axes in fit.plot("curves").axes]
    assert titles == [f"…{k} things?" for k in range(6)]


def test_rasch_points_are_each_tests_recoded_scores():
    table = ogive.rasch_cj.simulate(1200, 6, n_categories=3, seed=5).responses
    tests = {"first": table[:600] + 1, "second": table.iloc[600:, ::-1] + 1}
    fit = ogive.fit_rasch_cj(tests)
    grid = fit.plot("curves", items="I2").axes
    for axes, (name, answers) in zip(grid, tests.items(), strict=True):
        assert axes.get_title("left") == f"I2 ({name})"
        own = fit.persons[fit.persons["test"] == name]
        assert_points_are_band_means(axes, own, answers["I2"] - 1)


def test_frames_mark_the_items_that_differ():
    data = ogive.rasch_cj.simulate(
        1500, 16, locations=np.linspace(-2, 2, 16), n_comparisons=4000, seed=6
    )
    swapped = data.responses.rename(columns={"I6": "I11", "I11": "I6"})
    fit = ogive.fit_rasch_cj(swapped, data.comparisons)
    (axes,) = fit.plot("frames").axes
    assert {text.get_text() for text in axes.texts} == {"I6", "I11"}
    rows = fit.invariance.items.query("p_adj < 0.05").sort_values("p_adj")
    np.testing.assert_array_equal(axes.lines[2].get_xydata(), rows[["reference", "judgements"]])


def test_judgements_alone_have_no_plots_of_persons():
    data = ogive.rasch_cj.simulate(0, 6, n_comparisons=300, n_judges=3, seed=7)
    fit = ogive.fit_rasch_cj(comparisons=data.comparisons)
    assert fit.plot_kinds == ["items", "judges", "thresholds"]
    with pytest.raises(ogive.InputError, match="there are no responses"):
        fit.plot("curves")
    assert len(fits.Page(fit.report()).images) == 2


def test_person_mode_has_a_full_report():
    data = ogive.rasch_cj.simulate(80, 8, n_comparisons=1200, objects="persons", n_judges=5, seed=8)
    fit = ogive.fit_rasch_cj(
        data.responses[:70], data.comparisons, objects="persons", anchors=data.anchors
    )
    page = fits.Page(fit.report())
    assert len(page.images) == 7
    assert "Location in comparisons" in page.drawn
    assert "integrated out" in fit.methods().text
    (axes,) = fit.plot("curves", items="I3").axes
    assert_points_are_band_means(axes, fit.persons[:70], data.responses["I3"][:70])


def test_bands_do_not_split_a_short_tests_raw_scores():
    table = ogive.sdt.simulate(800, 6).responses
    bands, centres = bands_of(ogive.fit_sdt(table, 4).persons)
    assert len(centres) >= 4
    assert (pd.Series(bands).groupby(table.sum(axis=1)).nunique() == 1).all()
    assert len(bands_of(pd.DataFrame({"location": np.linspace(0, 1, 1000) ** 2}))[1]) == 10
    assert bands_of(pd.DataFrame({"location": [0.5]}))[1].tolist() == [0.5]


@pytest.mark.parametrize("trials", [1, 5])
def test_sdt_points_are_shares_right(trials):
    table = ogive.sdt.simulate(600, 9, trials=trials, missing=0.1, seed=9).responses
    fit = ogive.fit_sdt(table, 4, trials=trials if trials > 1 else None)
    (axes,) = fit.plot("curves", items="I6").axes
    assert_points_are_band_means(axes, fit.persons, table["I6"] / trials)


def test_a_weak_item_does_not_squash_the_threshold_map():
    loadings = [0.7, -0.7, 0.6, 0.1, 0.5, 0.8]
    fit = ogive.fit_dual(
        ogive.dual.simulate(2000, 6, loadings=loadings, locations=0, seed=1).responses
    )
    assert fit.plot("thresholds").axes[0].get_xlim() == (-8, 8)
    assert fit.plot("thresholds", items="I4").axes[0].get_xlim()[1] > 8
