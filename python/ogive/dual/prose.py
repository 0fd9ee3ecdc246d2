"""A dual fit in words: its methods paragraph, things to check, and the terms of its tables."""

from ogive.dual.result import DualFit
from ogive.report.prose import Methods, finding, methods_from

_WORKS = [
    "Ferrando, P. J. (2019). Applied Psychological Measurement, 43(5), 339–359. "
    "doi:10.1177/0146621618817779",
    "Olsson, U. (1979). Maximum likelihood estimation of the polychoric correlation coefficient. "
    "Psychometrika, 44, 443–460.",
]
_CORRELATIONS = {
    "binary": "tetrachoric correlations (Olsson, 1979)",
    "graded": "two-step polychoric correlations (Olsson, 1979)",
    "continuous": "Pearson correlations",
}
# Conventions, not tests.
_WEAK_LOADING = 0.3
_POOR_RMSEA = 0.08
_LOW_RELIABILITY = 0.5

TERMS = {
    "Location": "A place on the trait scale, on which persons have mean 0 and SD 1.",
    "Loading": "The correlation of an item's latent response with the trait.",
    "PDD": "Person discriminal dispersion: the variance of a person's responses. Larger is less "
    "consistent. Compare values within one calibration only.",
    "IDD": "Item discriminal dispersion: an item's variance beyond that of the marker item.",
    "RMSR": "The root mean square of the correlations that one factor leaves unexplained.",
    "GFI": "The goodness-of-fit index; 1 is perfect.",
    "ECV": "The first factor's share of the common variance.",
    "H": "The reliability of the best weighted sum of the items' latent responses.",
    "RMSEA": "The root mean square error of approximation; 0 is perfect.",
    "CFI": "The comparative fit index; 1 is perfect.",
    "Q": "The sum of persons' likelihood-ratio statistics against one variance for everyone.",
}


def methods(fit: DualFit) -> Methods:
    equal_loadings = fit.items["loading"].abs().nunique() == 1
    loadings = (
        "Loadings of one common size were fitted"
        if equal_loadings
        else "One factor was fitted by unweighted least squares"
    )
    marker_variance = fit.items["idd"].min()
    identification = (
        f"The mean person variance was set to {fit.mean_pdd:.3g}."
        if marker_variance > 1e-9
        else f"The mean person variance ({fit.mean_pdd:.3g}) was identified by fixing the variance "
        f"of the item with the largest loading ({fit.marker}) at zero."
    )
    nodes = fit.trait_prior
    trait = "a standard normal prior" if nodes is None else f"a prior on {len(nodes)} nodes"
    cap = f", truncated at {fit.pdd_max:g}" if fit.pdd_max else ""
    scoring = (
        f"Everyone was given that variance, and traits were estimated by posterior means (EAP) "
        f"under {trait}."
        if fit.constant_pdd
        else f"Traits and variances were estimated by posterior means (EAP), with {trait} for the "
        f"trait and a scaled inverse chi-square prior for the variance ({fit.prior['df']:g} "
        f"degrees of freedom, scale {fit.prior['scale']:.3g}{cap})."
    )
    size = fit.quadrature
    sentences = [
        f"The answers of {fit.n:,} persons to {len(fit.items):,} items were analysed with the dual "
        f"Thurstonian {fit.model} response model (Ferrando, 2019), in which each person has a "
        "trait level and a variance.",
        f"{loadings} to the {_CORRELATIONS[fit.model]}, each taken from the persons who answered "
        "both items.",
        identification,
        scoring,
        "" if size == "auto" else f"The integrals used an equally spaced {size} × {size} grid.",
        "Standard errors are posterior standard deviations, and treat the items as known; the "
        "traits' 95% intervals also allow for error in the item parameters.",
    ]
    return methods_from(sentences, _WORKS, fit.converged)


def findings(fit: DualFit) -> list[str]:
    names, loadings = fit.items["item"], fit.items["loading"]
    found = finding(
        f"Items that say little about the trait (loading below {_WEAK_LOADING} in size)",
        names[loadings.abs() < _WEAK_LOADING],
    )
    if (rmsea := fit._quick_indices["rmsea"]) > _POOR_RMSEA:
        found.append(f"One factor fits poorly (RMSEA {rmsea:.3f}, above {_POOR_RMSEA}).")
    if (reliability := fit.reliability["pdd_empirical"]) < _LOW_RELIABILITY:
        found.append(
            f"Person variances have a reliability of {reliability:.2f}, too low to judge "
            "individuals by."
        )
    return found
