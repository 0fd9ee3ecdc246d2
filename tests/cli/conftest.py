import pytest
from click.testing import CliRunner

from ogive.cli import main
from tests.samples import ratings, ratings_bank, with_ids


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line in a folder that holds ratings.csv and bank.json."""
    monkeypatch.chdir(tmp_path)
    with_ids(ratings()).to_csv("ratings.csv", index=False)
    ratings_bank().save("bank.json")

    def invoke(line, *more, code=0, input=None):
        result = CliRunner().invoke(main, [*line.split(), *more], input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke
