import pytest


@pytest.fixture
def file(tmp_path):
    """Saves text or bytes exactly as given."""

    def save(contents, name="data.csv"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tmp_path / name

    return save
