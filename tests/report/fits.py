"""A small fit of each family, with any item names."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import ogive

NAMES = [f"I{k}" for k in range(1, 9)]


def dual(names=NAMES, persons=200, **options):
    table = ogive.dual.simulate(persons, len(names), seed=1).responses
    return ogive.fit_dual(table.set_axis(names, axis=1), **options)


def sdt(names=NAMES, persons=200, **options):
    table = ogive.sdt.simulate(persons, len(names), 4, seed=1).responses
    return ogive.fit_sdt(table.set_axis(names, axis=1), 4, **options)


def rasch(names=NAMES, persons=200, **options):
    data = ogive.rasch_cj.simulate(
        persons, len(names), n_categories=3, n_comparisons=500, n_judges=4, seed=1
    )
    renamed = dict(zip(data.responses, names, strict=True))
    comparisons = data.comparisons.replace(renamed | {"J1": "<script>$_$</script>"})
    return ogive.fit_rasch_cj(data.responses.rename(columns=renamed), comparisons, **options)


FAMILIES = [dual, sdt, rasch]


class Page(HTMLParser):
    """A page's tags, its visible text, and the text in its images."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(source)
        self.images = [
            ElementTree.fromstring(base64.b64decode(attributes["src"].partition(",")[2]))
            for tag, attributes in self.tags
            if tag == "img"
        ]
        self.drawn = {text.strip("\u200b") for image in self.images for text in image.itertext()}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if text.strip() and self.lasttag not in ("style", "title"):
            self.texts.append(text.strip())
