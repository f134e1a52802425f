from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mcdiag import gelman_rubin, geweke, heidelberger_welch, raftery_lewis
from mcdiag.coda import heidelberger
from tests.coda.inputs import CASES, draws_of

RECORDED = pd.read_csv(Path(__file__).with_name("recorded.csv"), comment="#")
CALLS = {
    "geweke": geweke,
    "geweke_options": partial(geweke, first=0.25, last=0.3),
    "heidel": heidelberger_welch,
    "heidel_options": partial(heidelberger_welch, eps=0.02, alpha=0.3),
    "raftery": raftery_lewis,
    "raftery_options": partial(raftery_lewis, q=0.5, r=0.125, s=0.9, eps=0.01),
    "gelman": gelman_rubin,
    "gelman_options": partial(gelman_rubin, confidence=0.8, transform=True, autoburnin=False),
}
RESULTS = RECORDED.groupby(["case", "call"])


def recorded(case, call):
    lines = RESULTS.get_group((case, call))[["column", "values"]].values
    table = pd.DataFrame(
        {name: np.array(text.replace("NA", "nan").split(), float) for name, text in lines}
    )
    return table.fillna({"precise": 0})  # coda leaves it missing where the first test failed


@pytest.fixture
def codas_short_series(monkeypatch):
    monkeypatch.setattr(heidelberger, "SERIES_TERMS", 4)
    monkeypatch.setattr(heidelberger, "HOPELESS", np.inf)


@pytest.mark.usefixtures("codas_short_series")
@pytest.mark.parametrize(("case", "call"), list(RESULTS.groups))
def test_values_are_codas(case, call):
    table = CALLS[call](draws_of(case))
    for name, expected in recorded(case, call).items():
        np.testing.assert_allclose(table[name], expected, rtol=1e-8, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("case", CASES)
def test_the_full_series_only_overturns_passes_of_transients_and_outliers(case):
    table, codas = heidelberger_welch(draws_of(case)), recorded(case, "heidel")
    differs = ~np.isclose(table["p_value"], codas["p_value"], rtol=0, atol=1e-8)
    assert set(table.index[differs].get_level_values("scalar")) <= {"settling", "skewed"}
    assert not (table["start"].to_numpy() <= codas["start"])[differs].any()
