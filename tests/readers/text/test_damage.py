"""Write, damage and read again: the outcome is the right draws or an InputError."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcdiag
from mcdiag import InputError, InputWarning
from mcdiag.trace import NOTICES
from tests.readers import writers
from tests.readers.writers import LABELS, draws, lengths, save, scalars

X = draws(length=8)
EVERY_FORMAT = pytest.mark.parametrize("writer", [*writers.DELIMITED, writers.posteriordb])
seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def read_damaged(writer, damage):
    """The tree or the error, with the last chain's file damaged."""
    files = writer(X)
    name = [name for name in files if "index" not in name][-1]
    files[name] = damage(files[name])
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        try:
            return mcdiag.load(save(Path(folder), files))
        except InputError as error:
            outcome = error
    assert str(outcome).isprintable()
    return outcome


def assert_starts_of_the_chains(tree):
    for label, found in scalars(tree).items():
        for chain, length in enumerate(lengths(tree)):
            expected = X[chain, :length, LABELS.index(label)]
            np.testing.assert_array_equal(found[chain, :length], expected)


@EVERY_FORMAT
@seeded
@given(st.integers(1, 900))
def test_a_file_cut_anywhere(writer, cut):
    outcome = read_damaged(writer, lambda text: text[: -1 - cut % len(text)])
    if not isinstance(outcome, InputError):
        assert_starts_of_the_chains(outcome)


@pytest.mark.parametrize("writer", writers.DELIMITED)
@pytest.mark.parametrize("cut", [2, 5, 12])
def test_a_half_written_row_is_left_out_and_mentioned(writer, cut):
    tree = read_damaged(writer, lambda text: text.removesuffix(writers.STAN_FOOTER)[:-cut])
    assert lengths(tree) == [8, 7]
    assert "half written" in tree.attrs[NOTICES]
    assert_starts_of_the_chains(tree)


@pytest.mark.parametrize("writer", writers.DELIMITED)
@seeded
@given(
    st.integers(0, 6), st.integers(0, 2), st.sampled_from(["x", "1.2.3", "1e", "--1", "1\0", "1_0"])
)
def test_a_damaged_number_is_named_with_its_line(writer, draw, scalar, junk):
    number, lines = str(X[1, draw, scalar]), []

    def damage(text):
        lines.append(text[: text.index(number)].count("\n") + 1)
        return text.replace(number, junk)

    error = read_damaged(writer, damage)
    assert isinstance(error, InputError)
    assert f"line {lines[0]}:" in str(error) or "\0" in junk


@EVERY_FORMAT
@seeded
@given(st.integers(0, 2000), st.integers(0, 30), st.text(',;"#\t \n\r\0-e.[]x9é', max_size=4))
def test_any_edit_gives_a_run_or_an_input_error(writer, place, removed, inserted):
    def damage(text):
        start = place % len(text)
        return text[:start] + inserted + text[start + removed :]

    outcome = read_damaged(writer, damage)
    assert isinstance(outcome, InputError) or mcdiag.load(outcome) is outcome
