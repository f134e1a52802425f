"""Files as people and spreadsheets save them read as the clean ones do."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import pytest

import mcdiag
from mcdiag import InputError, InputWarning
from mcdiag.readers.text import rows
from tests.readers import writers
from tests.readers.writers import assert_holds, draws, joined, load_text, save, scalars


def zipped(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner", text)
    return buffer.getvalue()


def each_row(text, change):
    return "".join((n if n[0] == "#" else change(n)) + "\n" for n in text.splitlines())


ANY_FORMAT = {
    "clean": str,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: text.replace("\n", "\n \n\n"),
    "no final line end": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
    "zip": zipped,
}
COMMA_SEPARATED = {
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "  "),
    "decimal commas": lambda text: each_row(
        text, lambda row: re.sub(r"(?<=\d)\.(?=\d)", ",", row.replace(",", ";"))
    ),
    "padded": lambda text: text.replace(",", " , "),
    "quoted": lambda text: each_row(text, lambda row: '"' + row.replace(",", '","') + '"'),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "rows of separators": lambda text: text + ",,,,\n,,,,\n",
    "title": lambda text: "Run 7 of 2024, final\nSeed,42\n\n" + text,
    "upper case": lambda text: re.sub("chain|iteration", lambda m: m[0].upper(), text, flags=re.I),
    "minus sign": lambda text: text.replace("-", "−"),
}


def read_changed(folder, writer, change):
    x = draws()
    files = {name: change(text) for name, text in writer(x).items()}
    assert_holds(mcdiag.load(save(folder, files)), x)


@pytest.mark.parametrize("writer", [*writers.DELIMITED, writers.posteriordb])
def test_encodings_line_ends_and_compression(tmp_path, writer):
    for change in ANY_FORMAT.values():
        read_changed(tmp_path, writer, change)


@pytest.mark.parametrize("change", COMMA_SEPARATED)
def test_separators_quotes_and_titles(tmp_path, change):
    for writer in (writers.stan, writers.wide, writers.long):
        read_changed(tmp_path, writer, COMMA_SEPARATED[change])


@pytest.mark.parametrize("writer", writers.DELIMITED)
def test_the_size_of_the_pieces_changes_nothing(tmp_path, writer, monkeypatch):
    monkeypatch.setattr(rows, "PIECE_CHARACTERS", 70)
    read_changed(tmp_path, writer, ANY_FORMAT["blank rows"])


def test_numbers_parse_exactly(tmp_path):
    x = np.random.default_rng(0).integers(0, 0x7FF << 52, (2000, 2)).view(float) * [1, -1]
    found = scalars(load_text(tmp_path, joined([["a", "b"], *x])))
    np.testing.assert_array_equal([found["a"][0], found["b"][0]], x.T)


def test_spellings_of_special_values(tmp_path):
    spellings = dict.fromkeys(["NA", "nan", "NaN", "-nan", "-nan(ind)", "#N/A", "null", ""], np.nan)
    spellings |= dict.fromkeys(["Inf", "+inf", "Infinity", "∞", "1.#INF", "1e999"], np.inf)
    spellings |= {"-Inf": -np.inf, "TRUE": 1, "false": 0, "+1.5D+02": 150, ".5": 0.5, "5.": 5}
    tree = load_text(tmp_path, joined([["a", "b"], *([cell, 0.5] for cell in spellings)]))
    np.testing.assert_array_equal(scalars(tree)["a"][0], list(spellings.values()))


def test_names_keep_their_spelling(tmp_path):
    text = '"θ[1]","a ""b""", dN/dS ,"m[1,2]",padding\n1.5,2.5,3.5,4.5,5.5\n'
    assert list(scalars(load_text(tmp_path, text))) == [
        "θ[1]",
        'a "b"',
        "dN/dS",
        "m[1,2]",
        "padding",
    ]
    assert list(scalars(load_text(tmp_path, "m[1,1],m[1,2]\n1.5,2.5\n"))) == ["m[1,1]", "m[1,2]"]


def test_a_lone_column_keeps_its_missing_values(tmp_path):
    found = scalars(load_text(tmp_path, 'mu\n1.5\n""\n\n2.5\n'))
    np.testing.assert_array_equal(found["mu"], [[1.5, np.nan, 2.5]])


def test_a_doubtful_header_is_mentioned_and_a_missing_name_supplied(tmp_path):
    with pytest.warns(InputWarning, match="line 2 is read as the header"):
        assert list(scalars(load_text(tmp_path, "a,b\nc,d\n1.5,2.5\n"))) == ["c", "d"]
    assert list(scalars(load_text(tmp_path, "a,b,\n1.5,2.5,3.5\n"))) == ["a", "b", "column 3"]


def test_a_lone_column_with_decimal_commas(tmp_path):
    assert scalars(load_text(tmp_path, "mu\n1,5\n2,25\n"))["mu"].tolist() == [[1.5, 2.25]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\n1,5;2,5\n1.234,5;3,5\n", "line 3: '1.234,5' in column 'a' .* thousands"),
        ("a;b\n1,5;2,5\n1.234;3,5\n", "one decimal mark"),
        ('a,b\n"1,234",2.5\n"1,235",3.5\n', "line 2: '1,234' in column 'a'"),
        ("a,b\n5%,2.5\n6%,3.5\n", "line 2: '5%'"),
        ("a,b\n1.5,2.5\n# note\n\n1.5,2.5,3.5\n1.5,2.5\n", "line 5: has 3 fields, not 2"),
        ("a,b\n1.5,2.5\n1.5\n1.5,2.5\n", "line 3: has 1 field, not 2"),
        ("a,b\n1.5,2.5\na,b\n1.5,2.5\n", "line 3: the header appears again"),
        ("a,b\n1.5,2.5\n1.5,\x1b[2J\n1.5,2.5\n", r"line 3: '\\x1b\[2J'"),
        ("a,a\n1.5,2.5\n", "two columns are named 'a'"),
        ("é,b\n1.5,2.5\n".encode("cp1252"), "not UTF-8"),
        ("a,b\n1.5,2.5\n".encode("utf-16"), "UTF-8"),
        (gzip.compress(b"a,b\n1.5,2.5\n")[:-9], "cannot be read"),
        ("", "is empty"),
        ("a,b\n", "no rows of numbers"),
    ],
    ids=lambda value: None if isinstance(value, str) else "bytes",
)
def test_what_is_unclear_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_text(tmp_path, text)


def test_line_numbers_hold_across_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "PIECE_CHARACTERS", 100)
    with pytest.raises(InputError, match="line 402: 'x'"):
        load_text(tmp_path, "a,b\n" + "1.5,2.5\n\n" * 200 + "x,2.5\n1.5,2.5\n")


def test_a_last_row_that_may_be_whole_is_kept_and_mentioned(tmp_path):
    with pytest.warns(InputWarning, match="no line end"):
        assert scalars(load_text(tmp_path, "a\n1.25\n1.125\n2.75"))["a"].size == 3
