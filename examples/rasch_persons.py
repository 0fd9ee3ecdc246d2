"""Measure pupils from a short test and from comparisons of their work."""

import ogive

data = ogive.rasch_cj.simulate(
    2000,
    15,
    objects="persons",
    n_comparisons=20_000,
    n_judges=100,
    units={"comparisons": 1.5},
    seed=1,
)
fit = ogive.fit_rasch_cj(data.responses, data.comparisons, objects="persons", anchors=data.anchors)
print(fit.summary())
print(fit.persons[["person", "raw", "location", "se", "se_responses"]].head())
