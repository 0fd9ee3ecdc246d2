"""Calibrate a dual model on simulated ratings, then score people whom it has not seen."""

import ogive

data = ogive.dual.simulate(n_persons=3000, n_items=20, missing=0.02, seed=1)
fit = ogive.fit_dual(data.responses[:1000])
print(fit.summary())

scores, truth = fit.bank.score(data.responses[1000:]), data.persons[1000:]
print(f"\nScores of new people\n{scores.head().round(3)}\n")
for name in ("location", "pdd"):
    agreement = scores[name].rank().corr(truth[name].rank())
    print(f"Rank correlation with the true {name}: {agreement:.2f}")
