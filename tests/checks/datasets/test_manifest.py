"""Parsing and validation of `checks/datasets.yml`."""

import pytest

from predictive.checks.datasets.manifest import read_manifest
from tests.support.datasets import SHA256, format_entry


@pytest.mark.parametrize(
    ("old", "new", "line", "expected"),
    [
        (SHA256, "abc", 3, "invalid `sha256` 'abc'"),
        ("https://example.org", "/home/me", 2, "invalid `url`"),
        ("  license: CC0-1.0\n", "", 1, "`license` is missing"),
        ("CC0-1.0", "CC0-1.0\n  files: a", 5, "Did you mean file?"),
        ("CC0-1.0", "CC0-1.0\n  file: ../a", 5, "invalid `file`"),
        ("LIT-1", "LIT-9", 5, "LIT-9 does not exist"),
        ("LIT-1", "CLAIM-1", 5, "is not a LIT"),
        ("gains:", "a/b:", 1, "name may have only"),
        ("gains:", "- gains:", 1, "one `NAME:` for each dataset"),
        ("LIT-1", "[LIT-1", 5, "Invalid YAML"),
    ],
)
def test_validate_locates_a_manifest_error(builder, old, new, line, expected):
    builder.write_record("LIT-1")
    builder.write("checks/datasets.yml", format_entry().replace(old, new))
    [problem] = builder.base.validate("checks").problems
    assert (problem.path, problem.line) == ("checks/datasets.yml", line)
    assert expected in problem.message


def test_manifest_ignores_line_endings_and_letter_case(base):
    base.write("checks/datasets.yml", format_entry())
    expected = read_manifest(base.root)
    text = format_entry(sha256=f"sha256:{SHA256.upper()}").replace("\n", "\r\n")
    base.write("checks/datasets.yml", f"\ufeff{text}")
    assert read_manifest(base.root) == expected
    assert expected.datasets["gains"].sha256 == SHA256


@pytest.mark.parametrize(
    ("path", "expected"), [("a%20b.csv?x=1", "a b.csv"), ("..%2F..%2Fa", "gains"), ("", "gains")]
)
def test_manifest_derives_a_file_name_without_a_directory(base, path, expected):
    base.write("checks/datasets.yml", format_entry(url=f"https://example.org/{path}"))
    assert read_manifest(base.root).datasets["gains"].file_name == expected


def test_manifest_reports_the_other_suffix(base):
    base.write("checks/datasets.yaml", format_entry())
    assert "Rename it to datasets.yml" in read_manifest(base.root).problems[0].message


def test_read_manifest_refuses_a_huge_file_without_reading_it(base):
    with base.write("checks/datasets.yml", "").open("r+b") as file:
        file.truncate(2**32)
    assert "over 4 MB" in read_manifest(base.root).problems[0].message
