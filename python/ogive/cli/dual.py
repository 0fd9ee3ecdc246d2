"""`ogive dual`"""

from pathlib import Path
from typing import Any

import click

from ogive.cli.fitting import fit_command
from ogive.cli.reading import FILE, Reader
from ogive.dual.fit import MODELS, RESTRICTIONS, fit_dual
from ogive.fit import Fit


@click.command("dual")
@click.argument("file", type=FILE)
@click.option("--model", type=click.Choice(MODELS), default="auto", show_default=True)
@click.option(
    "--scale", type=float, nargs=2, metavar="LOW HIGH", help="Default: the observed range."
)
@click.option("--prior-df", type=float, default=5, show_default=True, help="Of the variance prior.")
@click.option("--prior-scale", type=float, help="Default: centres the prior on the mean variance.")
@click.option("--pdd-max", type=float, help="A ceiling on person variances.")
@click.option(
    "--quadrature", default="auto", metavar="auto|NODES", help="40 is the article's grid."
)
@click.option("--restrict", type=click.Choice(RESTRICTIONS), multiple=True, help="Repeatable.")
@click.option("--mean-pdd", type=float, help="A smaller mean variance than the marker allows.")
@click.option(
    "--trait-prior", metavar="empirical|FILE", help="The file has columns node and weight."
)
@fit_command
def command(
    file: Path, reader: Reader, quadrature: str, trait_prior: str | None, **options: Any
) -> Fit:
    """Measure each person's trait and consistency from ratings.

    FILE has a row per person and a column per item. For example:

    \b
        ogive dual ratings.csv --na-codes 9 --out results
    """
    prior = trait_prior if trait_prior in (None, "empirical") else reader.table(Path(trait_prior))
    nodes = int(quadrature) if quadrature.isdecimal() else quadrature
    return fit_dual(reader.responses(file), quadrature=nodes, trait_prior=prior, **options)
