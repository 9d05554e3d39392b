import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasvar import load_table
from biasvar.tables import _read, data_name, is_classification, is_tutorial

pytestmark = pytest.mark.filterwarnings("error")

ROWS = np.arange(30)
CLEAN = pd.DataFrame(
    {
        "price": 912.5 + 37.25 * ROWS,
        "age": 20 + ROWS % 7,
        "home town": ["Zürich", "Leeds, UK", "None"] * 10,
        "joined": pd.date_range("2023-01-05", periods=30, freq="11D"),
        "churn": ["no", "yes"] * 15,
    }
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        elif name.endswith(".xlsx"):
            content.to_excel(path, index=False)
        else:
            content.to_csv(path, index=False)
        return path

    return save


def assert_loads_as(expected, path, **options):
    X, y = load_table(path, "churn", **options)
    found = X.assign(churn=y).to_dict("list")
    pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(expected.to_dict("list")))


def advised(path, **options):
    """The options that the refusal tells a notebook's user to pass first."""
    with pytest.raises(ValueError, match="-p read_options") as refusal:
        load_table(path, "churn", **options)
    quoted = re.search(r"-p read_options ('.*?}')\)", str(refusal.value))[1]
    return json.loads(shlex.split(quoted)[0])


def priced(style, table=CLEAN):
    return table.assign(price=table.price.map(style))


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def with_price(cell):
    return CLEAN.assign(price=[*CLEAN.price[:4], cell, *CLEAN.price[5:]])


def test_the_bundled_tables():
    X, y = load_table("telco")
    assert X.shape == (7043, 19)
    assert y.value_counts().to_dict() == {"No": 5174, "Yes": 1869}
    assert X.isna().sum().sum() == X.total_charges.isna().sum() == 11
    X, y = load_table("concrete", "")
    assert X.shape == (1030, 8)
    assert y.mean() == pytest.approx(35.818, abs=1e-3)
    assert "churn" in load_table("telco", "tenure")[0]


def test_the_tutorials_table_is_known_by_its_content(reference, save):
    content = (reference / "churn_prediction_simple.csv").read_bytes()
    path = save(content)
    X, y = load_table(path)
    assert X.shape == (22_067, 19)
    assert y.sum() == 3419 + 855
    assert data_name(path) == data_name("tutorial")
    assert not is_tutorial(save(content.replace(b"3135", b"3136")))


def test_names_hold_no_folder(save):
    assert data_name(save(TEXT, "R&D.csv")) == "R&D.csv"
    assert [is_tutorial(name) for name in ("tutorial", "telco", "gone.csv")] == [True, False, False]


SAME = {
    "clean": TEXT,
    "semicolons": CLEAN.to_csv(index=False, sep=";"),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "byte-order mark": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "empty lines": TEXT.replace("\n", "\n\n"),
    "empty line first": "\n" + TEXT,
    "empty cells first": "\ufeff,,,,\r\n\r\n" + TEXT,
    "empty cells": TEXT.replace("yes\n", "yes\n,,,,\n"),
    "trailing separators": TEXT.replace("\n", ",,\n"),
    "untidy target": TEXT.replace("churn", "Churn "),
    "untidy labels": TEXT.replace("yes", " yes ", 3).replace("Leeds, ", "Leeds,\xa0", 1),
    "decomposed accents": TEXT.replace("ü", "u\u0308", 2),
    "all quoted": CLEAN.to_csv(index=False, quoting=1),
    "day first": CLEAN.to_csv(index=False, date_format="%d/%m/%Y"),
    "month first": CLEAN.to_csv(index=False, date_format="%m/%d/%y"),
    "month names": CLEAN.to_csv(index=False, date_format="%d %b %Y"),
    "time zone": CLEAN.to_csv(index=False, date_format="%Y-%m-%dT01:00:00+01:00"),
    "footnote": TEXT + "Source: our own records\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_gives_the_clean_result(save, content):
    assert_loads_as(CLEAN, save(content))


@pytest.mark.parametrize("name", ["table.xlsx", "table.csv.gz"])
def test_other_containers(save, name):
    assert_loads_as(CLEAN, save(CLEAN, name))


ADVISED = {
    "title": "Our customers\n" + TEXT,
    "padded title": "Our customers,,,,\n" + TEXT,
    "sep line": "sep=,\n" + TEXT,
    "decimal comma": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "thousands": priced("{:,}".format).to_csv(index=False),
    "spaces": priced(lambda v: german(v).replace(".", "\u202f")).to_csv(index=False),
    "German": priced(german).to_csv(index=False, sep=";", date_format="%d.%m.%Y"),
    "Windows": TEXT.encode("cp1252"),
    "total": TEXT + "Total,690,,,15\n",
}


@pytest.mark.parametrize("content", ADVISED.values(), ids=ADVISED)
def test_following_the_message_gives_the_clean_result(save, content):
    path = save(content)
    assert_loads_as(CLEAN, path, **advised(path))


def test_a_title_in_a_workbook(tmp_path):
    path = tmp_path / "table.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(columns=["Our customers"]).to_excel(book, index=False)
        CLEAN.to_excel(book, index=False, startrow=1)
    assert_loads_as(CLEAN, path, **advised(path))


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_dates_that_read_both_ways_are_not_guessed(save, name):
    table = CLEAN.assign(joined=pd.to_datetime(["2024-02-01", "2024-04-03"] * 15))
    path = save(table.assign(joined=table.joined.dt.strftime("%d/%m/%Y")), name)
    assert_loads_as(table, path, **advised(path))
    assert load_table(path, "churn", dayfirst=False)[0].joined[0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize("cell", ["#N/A", "", " ", "NA ", "null"])
def test_the_usual_marks_of_a_gap(save, cell):
    assert_loads_as(with_price(np.nan), save(with_price(cell)))


@pytest.mark.parametrize("cell", ["?", "-", "#DIV/0!", "inf", "won't say"])
def test_other_marks_of_a_gap_need_a_word(save, cell):
    path = save(with_price(cell))
    with pytest.raises(ValueError, match=rf"'price' has .{re.escape(cell)}. in data row 5"):
        load_table(path, "churn")
    assert_loads_as(with_price(np.nan), path, **advised(path))


@pytest.mark.parametrize("style", ["${:,.2f}", "{} €", "{}%", "{} kg", "EUR {}", "({})"])
def test_dressed_numbers_never_become_categories_unasked(save, style):
    path = save(priced(style.format))
    assert advised(path) == {"dtype": {"price": "str"}}
    assert load_table(path, "churn", **advised(path))[0].price[0] == style.format(912.5)


def test_number_marks_are_applied_strictly(save):
    points = priced(german).assign(age=[f"{n}.200" for n in CLEAN.age])
    assert advised(save(points), decimal=",") == {"decimal": ",", "thousands": "."}
    with pytest.raises(ValueError, match="'12,5' in data row 5"):
        load_table(save(with_price("12,5")), "churn", thousands=",")


def test_rows_without_a_target_are_counted_and_none_is_a_class(save):
    X, y = load_table(save(CLEAN.assign(churn=["None", "Mild", "#N/A"] * 10)), "churn")
    assert X.attrs["rows_without_target"] == 10
    assert y.value_counts().to_dict() == {"None": 10, "Mild": 10}
    assert load_table(save(CLEAN.assign(churn=[0, 1, None] * 10)), "churn")[1].dtype == "int64"


def test_a_table_without_a_header(save):
    X, y = load_table(save(CLEAN.to_csv(index=False, header=False)), "4", header=None)
    assert list(X) == ["0", "1", "2", "3"]
    assert list(y) == list(CLEAN.churn)


REFUSED = {
    "the file is empty": "",
    "too few rows: 19": CLEAN[:19],
    "only one class": CLEAN.assign(churn="no"),
    "30 classes in 30 rows": CLEAN.assign(churn=[f"C{row}" for row in ROWS]),
    "holds dates": CLEAN.assign(churn=CLEAN.joined),
    "labels 'yes' and 'Yes'": CLEAN.assign(churn=["no", "yes", "Yes"] * 10),
    "two columns are called 'churn'": TEXT.replace("age", "churn"),
    "two columns are called 'age'": TEXT.replace("price", "age "),
    "header is repeated": TEXT + TEXT,
    "no feature is left": CLEAN[["churn"]].assign(id=ROWS, year=2024),
    "do not fit the header": TEXT.replace("yes\n", "yes,extra\n", 1),
    "'soon' in data row 1": TEXT.replace("2023-01-05", "soon"),
    "'joined', 'churned'. Did you mean 'churned'": TEXT.replace("churn", "churned"),
    "not UTF-8": TEXT.encode("utf-16"),
}


@pytest.mark.parametrize(("message", "content"), REFUSED.items(), ids=REFUSED)
def test_a_refusal_names_the_file_and_the_cause(save, message, content):
    with pytest.raises(ValueError, match=f"^table.csv: .*{message}"):
        load_table(save(content), "churn")


@pytest.mark.parametrize(
    ("name", "target", "options", "message"),
    [
        ("a.csv", None, {}, "The columns are 'price', 'age'"),
        ("a.csv", "churn", {"seperator": ";"}, "seperator"),
        ("a.csv", "churn", {"chunksize": 5}, "do not give one table"),
        ("a.xlsx", "churn", {}, "cannot read"),
        ("a.xls", "churn", {}, "CSV or xlsx"),
    ],
)
def test_wrong_arguments(save, name, target, options, message):
    with pytest.raises(ValueError, match=message):
        load_table(save(TEXT, name), target, **options)


def test_an_unknown_name():
    with pytest.raises(ValueError, match="telco, concrete, tutorial"):
        load_table("telko")


def test_limits(save, monkeypatch):
    path = save(TEXT)
    with path.open("ab") as file:
        file.truncate(100_000_001)
    with pytest.raises(ValueError, match="limit of 100 MB"):
        load_table(path, "churn")
    with pytest.raises(ValueError, match="limit of 2,000 columns"):
        load_table(save(pd.DataFrame(np.ones((2, 2001)))), "0")
    monkeypatch.setattr(_read, "MAX_ROWS", 25)
    with pytest.raises(ValueError, match="limit of 25 rows"):
        load_table(save(TEXT), "churn")


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (["a", "b"], True),
        ([True, False], True),
        ([0.0, 1.0, 2.0], True),
        (pd.Series(range(30), dtype="category"), True),
        (range(11), False),
        ([0.5, 1.5], False),
    ],
)
def test_is_classification(y, expected):
    assert is_classification(y) is expected


@given(st.integers(0, len(TEXT)), st.integers(0, 40), st.text("\n\r\0,;\"' .-/:e1é", max_size=6))
def test_a_damaged_file_loads_or_is_refused(tmp_path_factory, start, length, insert):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes((TEXT[:start] + insert + TEXT[start + length :]).encode())
    try:
        X, y = load_table(path, "churn")
    except ValueError as error:
        outcome = str(error).startswith("damaged.csv: ")
    else:
        outcome = len(X) == y.count() and all(X[c].dtype.kind in "if" for c in {"price"} & {*X})
    assert outcome
