import warnings

import pytest

from mcdiag import InputWarning


@pytest.fixture(autouse=True)
def _no_unexpected_notice():
    with warnings.catch_warnings():
        warnings.simplefilter("error", InputWarning)
        yield
