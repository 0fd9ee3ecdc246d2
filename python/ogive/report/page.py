"""Fills the templates, which escape all text."""

import html
import re
from functools import cache
from os import PathLike
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ogive import __version__
from ogive.atomic import replacing
from ogive.fit import Fit
from ogive.report.tables import Block, as_block

_MOST_PAGE_ROWS = 2000
_MOST_NOTEBOOK_ROWS = 20


class Report(str):
    """The page's HTML. A notebook shows the page itself, and a prompt only its size."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page in one step, so that a failure leaves any earlier file whole."""
        with replacing(path) as file:
            file.write(self.encode(errors="replace"))

    def _repr_html_(self) -> str:
        frame = 'sandbox title="Report" style="width:100%;height:800px;border:0"'
        return f'<iframe {frame} srcdoc="{html.escape(self)}"></iframe>'

    def __repr__(self) -> str:
        return f"<ogive report: {len(self) / 1000:,.0f} kB of HTML>"


def full_page(fit: Fit) -> Report:
    from ogive.report.figures import as_image

    content = _content(fit, _MOST_PAGE_ROWS)
    # Plots of estimates that are not valid would only lend them credit.
    plots = fit._plots().values() if fit.converged else ()
    prose = fit._module("prose")
    findings = prose.findings(fit) if fit.converged else []
    page = _templates().get_template("page.html")
    return Report(
        page.render(
            content,
            findings=[line for line in findings if line not in fit.attention],
            notes=[note for note in content["notes"] if note not in findings],
            images=[as_image(plot) for plot in plots if plot.in_report and not plot.obstacle],
            methods=fit.methods(),
            terms=_terms_used(prose.TERMS, content["blocks"]),
            version=__version__,
        )
    )


def notebook_summary(fit: Fit) -> str:
    return _templates().get_template("notebook.html").render(_content(fit, _MOST_NOTEBOOK_ROWS))


def _content(fit: Fit, most_rows: int) -> dict[str, Any]:
    blocks = [as_block(section, most_rows) for section in fit.sections()]  # this may add notes
    return {
        "title": fit.title,
        "failure": fit.failure,
        "attention": fit.attention,
        "notes": fit._other_notes(),
        "blocks": [block for block in blocks if block.facts or block.rows],
    }


def _terms_used(terms: dict[str, str], blocks: list[Block]) -> dict[str, str]:
    texts = [text for own in blocks for text in (*own.headings, *own.facts, *own.facts.values())]
    words = set(re.findall(r"\w+", " ".join(texts).casefold()))
    return {term: meaning for term, meaning in terms.items() if term.casefold() in words}


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("ogive.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
