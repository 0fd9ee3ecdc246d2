"""The analyses of Bradley and Massof (2019), on simulated data of their design.

Fifty subjects see 64 triplets of faces and answer three questions on each. Half of each subject's
blocks are magnified, and each subject in each condition counts as one person.
"""

import warnings

import numpy as np
import pandas as pd

import ogive
from ogive import sdt

# Per task: the alternatives, the mean item location, and the gain from magnification.
TASKS = {"gender": (2, -1.8, 0.23), "oddity": (3, -0.9, 0.73), "emotion": (3, -0.8, 0.45)}
SUBJECTS, TRIALS = 50, 64


def simulate_study():
    random = np.random.default_rng(2019)
    persons = pd.DataFrame(
        {
            "subject": np.repeat(np.arange(SUBJECTS), 2),
            "condition": ["unmagnified", "magnified"] * SUBJECTS,
        }
    )
    magnified = (persons["condition"] == "magnified").to_numpy()
    saw_odd = magnified == (persons["subject"] % 2 == 0).to_numpy()
    trial = np.arange(TRIALS)
    is_odd = trial // 8 % 2 == 0
    vision = random.normal(0, 0.45, SUBJECTS)

    answers, items = [], []
    for seed, (task, (m, mean, gain)) in enumerate(TASKS.items()):
        ability = np.repeat(vision + random.normal(0, 0.25, SUBJECTS), 2) + gain * (magnified - 0.5)
        names = [f"{task}_{k + 1:02}" for k in trial]
        locations = pd.Series(random.normal(mean, 0.65, TRIALS), names)
        drawn = sdt.simulate(
            m=m, locations=locations, person_locations=ability, seed=seed
        ).responses
        answers.append(drawn.where(saw_odd[:, None] == is_odd))
        blocks = np.where(is_odd, "odd", "even")
        items.append(pd.DataFrame({"m": m, "task": task, "trial": trial, "blocks": blocks}, names))
    return pd.concat(answers, axis=1), pd.concat(items), persons


def show(title, table):
    print(f"\n{title}\n{table.to_string(float_format='{:.4g}'.format)}")


def main():
    responses, items, persons = simulate_study()
    with warnings.catch_warnings(action="ignore", category=ogive.OgiveWarning):  # printed below
        combined = ogive.fit_sdt(responses, items["m"], method="approximate")
        joint = ogive.fit_sdt(responses, items["m"], method="joint")
        tasks = sdt.fit_tasks(responses, items["m"], items["task"], method="approximate")
    print(combined.title, *combined.attention, sep="\n\n")

    show("Approximate against joint", sdt.method_agreement(combined, joint))
    fits = {"combined": combined, **tasks}
    show("Magnification", sdt.compare_conditions(fits, persons["subject"], persons["condition"]))
    show("Items, between tasks", sdt.item_correlations(tasks, items["trial"]))
    show("Persons, between tasks", sdt.person_correlations(tasks, persons["condition"]))
    show("Below chance", combined.below_chance[["item", "m", "location", "lower", "upper"]])
    show("Rasch against d'", sdt.rasch_comparison(combined, items["blocks"]).lines)


if __name__ == "__main__":
    main()
