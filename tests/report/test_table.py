import numpy as np
import pytest

import mcdiag
from benchmarks.timing import ar1
from mcdiag.report.data import as_csv
from mcdiag.report.table import rounded, table_text


@pytest.mark.parametrize(
    ("mean", "error", "text"),
    [
        (126.08934, 0.031, "126.09"),
        (126.08934, 0.0004, "126.0893"),
        (12345.6, 230, "12300"),
        (-0.0001, 0.02, "0.00"),
        (1.23456e-18, 2e-20, "1.23e-18"),
        (1e9 + 0.123, 0.02, "1000000000.12"),
        (2.5, np.nan, "2.5"),
        (np.nan, np.nan, "-"),
    ],
)
def test_digits_follow_the_mcse(mean, error, text):
    table = mcdiag.summary(ar1(2, 50, 1)).assign(mean=mean, mcse_mean=error)
    assert rounded(table)["mean"].item() == text


def test_names_stay_text():
    x = ar1(2, 50, 1)[..., 0]
    table = mcdiag.summary({"=1+1": x, "a\x1b[31m": x})
    assert "\x1b" not in table_text(table) + as_csv(table)
    assert "\n'=1+1," in as_csv(table)
    assert "[bold]" in repr(mcdiag.audit({"[bold]": x}))


def test_csv_keeps_full_precision():
    table = mcdiag.summary(ar1(2, 50, 3))
    rows = [line.split(",")[1:] for line in as_csv(table).splitlines()[1:]]
    assert np.array(rows, float).tolist() == table.to_numpy().tolist()
