"""Calibrate items from answers, comparisons and rankings, then score with the bank."""

import ogive

data = ogive.rasch_cj.simulate(
    500, 12, n_categories=3, n_comparisons=600, n_rankings=150, units={"comparisons": 0.7}, seed=1
)
fit = ogive.fit_rasch_cj(data.responses, data.comparisons, data.rankings)
print(fit.summary())
print(fit.bank.score(data.responses.head()))
