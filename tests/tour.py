"""Fits and scores every kind of model once; prints the instruction set, then the results."""

import ogive

fits = [
    ogive.fit_dual(ogive.dual.simulate(150, 6, model, missing=0.05, seed=1).responses)
    for model in ("binary", "graded", "continuous")
]
print(ogive.instruction_set)
for fit in fits:
    assert fit.title in fit.summary()
    assert ogive.Bank.from_json(fit.bank.to_json()) == fit.bank
    print(*fit.items["location"], *fit.persons["location"], *fit.persons["se"])
