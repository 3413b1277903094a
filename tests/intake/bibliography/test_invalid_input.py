"""Errors for unsupported, malformed and oversized files."""

import pytest

from predictive.errors import PredictiveError
from predictive.intake import formats
from predictive.intake.add import add


def add_file(base, file_name, content):
    return add(base.open_catalog(), [base.write(file_name, content)])


@pytest.mark.parametrize(
    ("file_name", "content", "message"),
    [
        ("a.ris", b"%0 Journal Article\n%T A title\n", "EndNote"),
        ("a.ris", b"Nothing here\n", "no entries"),
        ("a.bib", b"@comment{only}", "no entries"),
        ("a.bib", b"<!DOCTYPE html><p>Sign in", "HTML"),
        ("a.bib", b"\n@misc{a, title={\xe9}}", r"a\.bib:2: .*--encoding"),
        ("a.bib", "@misc{a, title={A}}".encode("utf-16-le"), "--encoding"),
        ("a.json", b'[\n{"title": }]', r"a\.json:2"),
        ("a.json", b'{"name": "a package"}', "not a CSL item"),
        ("a.json", b"[" * 100_000, "nests too deeply"),
        ("a.pdf", b"%PDF-1.7", "PDF"),
        ("a.csv", b"title,year", "spreadsheet"),
        ("a.txt", b" \n", "no text"),
    ],
    ids=range(12),
)
def test_add_reports_cause_for_unreadable_file(base, file_name, content, message):
    with pytest.raises(PredictiveError, match=message):
        add_file(base, file_name, content)


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        ("a.bib", "@string{j = {J}}\n@misc{a, title = {A}}\n @book{b, title = {B}}\n"),
        ("a.ris", "TY  - JOUR\r\nTI  - A\r\nER  -\r\nTY  - JOUR\r\nTI  - B\r\nER  -\r\n"),
        ("a.nbib", "PMID- 1\nTI  - A\n\nPMID- 2\nTI  - B\n"),
        ("a.txt", "PT J\nTI A\nER\n\nPT J\nTI B\nER\n"),
        ("a.json", '[{"title": "A"}, {"title": "B"}]'),
    ],
)
def test_add_rejects_file_over_entry_limit_before_parsing(base, monkeypatch, file_name, text):
    monkeypatch.setattr(formats, "MAX_ENTRY_COUNT", 1)
    with pytest.raises(PredictiveError, match=f"{file_name} exceeds the limit of 1 entries"):
        add_file(base, file_name, text)
    monkeypatch.setattr(formats, "MAX_ENTRY_COUNT", 2)
    assert len(add_file(base, file_name, text).added) == 2


def test_add_rejects_input_over_size_limits(base, monkeypatch):
    doubling_macros = "".join(f"@string{{m{n + 1} = m{n} # m{n}}}\n" for n in range(60))
    with pytest.raises(PredictiveError, match="a field exceeds the limit"):
        add_file(base, "a.bib", f'@string{{m0 = "x"}}\n{doubling_macros}@misc{{a, title=m60}}')
    with pytest.raises(PredictiveError, match="limit of 100,000 entries"):
        add_file(base, "a.ris", "TY  - JOUR\nER  -\n" * 100_001)
    with pytest.raises(PredictiveError, match="limit of 3,000,000 characters"):
        add_file(base, "a.txt", "word " * 600_001)
    monkeypatch.setattr(formats, "MAX_SOURCE_BYTES", 1_000_000)
    with pytest.raises(PredictiveError, match="limit of 1 MB"):
        add_file(base, "a.bib", " " * 1_000_001)
