"""A signal detection fit in words: its methods paragraph, things to check, and its terms."""

from ogive.report.prose import MEAN_SQUARE_TERMS, WARM, Methods, finding, methods_from, misfits
from ogive.sdt.result import SdtFit

_WORKS = [
    "Bradley, C., & Massof, R. W. (2019). Estimating measures of latent variables from "
    "m-alternative forced choice responses. PLoS ONE, 14(11), e0225581. "
    "doi:10.1371/journal.pone.0225581",
    WARM,
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22, 209–212.",
]
_ESTIMATION = {
    "marginal": "Item locations were estimated by marginal maximum likelihood with normally "
    "distributed persons, an extension of the published methods, and their standard errors from "
    "the observed information. Persons were then measured by weighted likelihood (Warm, 1989), "
    "treating the items as known.",
    "approximate": "Item locations were estimated by the approximate method, which takes an item's "
    "respondents for one average person, with intervals transformed from the score interval of "
    "the proportion right (Wilson, 1927). Persons were then measured by maximum likelihood, which "
    "gives no estimate where all answers are right or all wrong.",
    "joint": "Items and persons were estimated by joint maximum likelihood, after removing those "
    "whose answers were all right or all wrong.",
}

TERMS = {
    "Location": "A place on the d′ scale. A person's location minus an item's is that person's d′ "
    "on that item: 0 is chance, and more is better.",
    "m": "The number of alternatives, of which one is right.",
    **MEAN_SQUARE_TERMS,
}


def methods(fit: SdtFit) -> Methods:
    lowest, highest = fit.items["m"].min(), fit.items["m"].max()
    alternatives = f"{lowest}" if lowest == highest else f"{lowest} to {highest}"
    answering = (fit.persons["status"] != "empty").sum()
    groups = len(fit.groups)
    sentences = [
        f"The answers of {answering:,} persons to {len(fit.items):,} forced-choice items with "
        f"{alternatives} alternatives were analysed with the signal detection model of Bradley and "
        "Massof (2019), which places items and persons on one scale in units of d′.",
        _ESTIMATION[fit.method],
        f"Each of {groups:,} groups had its own mean and standard deviation." if groups > 1 else "",
        f"The origin of the scale was set by {fit._origin()}.",
    ]
    return methods_from(sentences, _WORKS, fit.converged)


def findings(fit: SdtFit) -> list[str]:
    # In the words of the fit's own note, so that the page says it once.
    what = "These items are significantly below chance, which may mean a wrong key"
    return finding(what, fit.below_chance["item"]) + misfits(fit.items, "item")
