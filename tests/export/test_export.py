import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import predictive
from tests.support.base import PROJECT, TemporaryBase


@pytest.fixture
def coin_base(tmp_path):
    return predictive.open(shutil.copytree(PROJECT / "tests/formats/1", tmp_path / "coins"))


def test_export_json_contains_records_edges_and_results(coin_base, tmp_path):
    output_path = tmp_path / "base.json"
    assert coin_base.export(output_path) == 5
    document = json.loads(output_path.read_bytes())
    assert document["records"] == coin_base.list()
    assert {check["name"]: check["verdict"] for check in document["checks"]} == {
        "mostly": "supported",
        "always": "unsupported",
    }
    assert ("NOTE-1", "paper", "LIT-1") in [tuple(edge.values())[:3] for edge in document["edges"]]


def test_export_sqlite_supports_joins_and_json_queries(coin_base, tmp_path):
    coin_base.export(output_path := tmp_path / "base.sqlite")
    with closing(sqlite3.connect(output_path)) as database:
        unsupported_parts_query = """
            SELECT parts.id, records.verdict FROM parts JOIN records ON record = records.id
            WHERE parts.verdict = 'unsupported'
        """
        assert database.execute(unsupported_parts_query).fetchall() == [
            ("THEORY-1#always", "mixed")
        ]
        estimate_query = (
            "SELECT json_extract(measures, '$.heads.estimate') FROM results WHERE name = 'mostly'"
        )
        assert database.execute(estimate_query).fetchall() == [(0.7891,)]


def test_export_csv_escapes_formulas(base, tmp_path):
    titles = ["=SUM(A1)", "-1+2", "@home", 'γ, "quoted"']
    for number, title in enumerate(titles, 1):
        base.write_record(f"CLAIM-{number}", title=title)
    predictive.open(base.root).export(output_path := tmp_path / "base.csv")
    with output_path.open(encoding="utf-8-sig", newline="") as csv_file:
        cells = [row["title"] for row in csv.DictReader(csv_file)]
    assert cells == ["'=SUM(A1)", "'-1+2", "'@home", 'γ, "quoted"']


@given(st.lists(st.sampled_from([*"&%#_{}\\~^é", "DNA", "and", "--", "50", "x"]), min_size=1))
def test_export_bibtex_round_trips_through_add(tmp_path_factory, title_tokens):
    source_base, target_base = (predictive.init(tmp_path_factory.mktemp("base")) for _ in range(2))
    expected_fields = {
        "title": f"On {' '.join(title_tokens)} too",
        "authors": [
            {"family": "van der Berg", "given": "Ü."},
            {"family": "Smith and Co", "given": ""},
        ],
        "more_authors": True,
        "year": 2020,
        "published": "2020-04",
        "keywords": ["habit", "reward, delayed"],
        "doi": "10.5555/a_b",
        "arxiv": "2004.08120",
    }
    TemporaryBase(source_base.root).write_record("LIT-1", **expected_fields)
    source_base.export(output_path := source_base.root / "works.bib")
    [record] = target_base.add(output_path).added
    fields = target_base.show(record.id)["fields"]
    fields["authors"] = [{"given": ""} | person for person in fields["authors"]]
    assert {key: fields[key] for key in expected_fields} == expected_fields


@pytest.mark.parametrize(
    "entry",
    [
        "@book{a, series = {Notes}, edition = {2}, translator = {Roe, B.}, language = {de},",
        "@book{a, series = {Lecture Notes}, booktitle = {Collected Works}, titleaddon = {Revised},",
        "@incollection{a, booktitle = {Acts}, series = {R \\& D}, chapter = 7, month = 3, day = 9,",
    ],
)
def test_export_bibtex_keeps_every_imported_field(tmp_path, entry):
    path = tmp_path / "works.bib"
    path.write_text(f"{entry} title = {{On habit}}, author = {{Ito, A.}}, year = 2020}}")
    imported_fields = []
    for name in ("first", "second"):
        base = predictive.init(tmp_path / name)
        imported_fields.append(base.show(base.add(path).added[0].id)["fields"])
        base.export(path, force=True)
    assert imported_fields[0] == imported_fields[1] and "series" in imported_fields[0]


def test_export_overwrites_only_previous_export_unless_forced(coin_base, tmp_path):
    (output_path := tmp_path / "library.bib").write_text("@misc{mine}")
    with pytest.raises(predictive.PredictiveError, match="--force"):
        coin_base.export(output_path)
    assert output_path.read_text() == "@misc{mine}"
    assert coin_base.export(output_path, force=True) == coin_base.export(output_path) == 1
