import warnings

import pytest

import ogive


@pytest.fixture(autouse=True)
def without_warnings_about_the_data():
    with warnings.catch_warnings(action="ignore", category=ogive.OgiveWarning):
        yield
