"""Fits and scores every kind of model once; prints the instruction set, then the results."""

import ogive

fits = [
    ogive.fit_dual(ogive.dual.simulate(150, 6, model, missing=0.05, seed=1).responses)
    for model in ("binary", "graded", "continuous")
]
choices = ogive.sdt.simulate(150, 6, missing=0.05, seed=1)
fits.append(ogive.fit_sdt(choices.responses, 4))
judged = ogive.rasch_cj.simulate(
    150, 6, n_categories=3, n_comparisons=300, n_rankings=50, missing=0.05, seed=1
)
fits.append(ogive.fit_rasch_cj(judged.responses, judged.comparisons, judged.rankings))
print(ogive.instruction_set)
for fit in fits:
    assert fit.title in fit.summary()
    assert ogive.Bank.from_json(fit.bank.to_json()) == fit.bank
    print(*fit.items["location"], *fit.persons["location"], *fit.persons["se"])
