"""The `add` command with PDFs."""

import shutil

import pypdfium2
import pytest

import predictive
from predictive.errors import PredictiveError
from predictive.intake.documents import pdf
from predictive.intake.documents.pdf_metadata import find_identifiers
from tests.support.intake import PAPERS, commit_all, init_repository, read_files

pytestmark = pytest.mark.usefixtures("server", "sleep_durations")

DOI = "10.5555/forage.2024.17"
TITLE = "Persistence of Habits in Simulated Foragers"


@pytest.fixture
def api(base):
    return predictive.open(base.root)


def test_add_creates_work_and_unread_reading_from_template(base, api, server):
    base.write("records/readings/_template.md", "---\nstatus: Read\n---\n## Verdict on NOTE-NNN")
    server.items_by_doi[DOI] = {"title": TITLE, "issued": {"date-parts": [[2024]]}}
    result = api.add(PAPERS / "two-column.pdf")
    assert ([record.id for record in result.added], result.warnings) == (
        ["LIT-001", "NOTE-001"],
        (),
    )
    work, reading = api.show("LIT-001")["fields"], api.show("NOTE-001")["fields"]
    assert (work["doi"], work["year"]) == (DOI, 2024)
    assert (reading["status"], reading["paper"]) == ("Unread", "LIT-001")
    assert api.open_catalog().read_body("NOTE-001").strip() == "## Verdict on NOTE-001"
    files_before = read_files(base.root)
    assert api.add(PAPERS / "two-column.pdf").skipped[0].held == "LIT-001"
    assert (read_files(base.root), len(server.requests)) == (files_before, 1)


@pytest.mark.parametrize(
    "fields", [{"doi": DOI.upper()}, {"title": TITLE, "first_author": "Okafor"}]
)
def test_add_finds_existing_work_and_reading(base, api, fields):
    base.write_record("LIT-007", **fields)
    base.write_record("NOTE-003", paper="LIT-007")
    assert api.add(PAPERS / "two-column.pdf").added == ()
    assert [hit["id"] for hit in api.search("irreversible deterioration")] == ["LIT-007"]


def test_add_prefers_arxiv_stamp_to_cited_doi(base, api):
    base.write_record("LIT-007", doi="10.5555/cited.1999.3")
    assert api.add(PAPERS / "preprint.pdf").added[0].title == "Paper 2401.01234"


def test_add_uses_own_title_and_authors_if_lookup_fails(api, server):
    server.failures = [(None, None)] * 3
    (warning,) = api.add(PAPERS / "two-column.pdf").warnings
    fields = api.show("LIT-001")["fields"]
    assert "lookup failed" in warning.message
    assert (fields["title"], fields["doi"]) == (TITLE, DOI)
    assert [name["family"] for name in fields["authors"]] == ["Okafor", "de Vries"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("Title\n\nhttps://doi.org/10.5555/a(1)2.", [("10.5555/a(1)2", "certain")]),
        (
            "J. Ex. 68 (2016) (doi:10.5555/\nj.ex.\n2016.06).\nNext",
            [("10.5555/j.ex.2016.06", "likely")],
        ),
        ("1 See Ito, doi:10.5555/b.\nThe", [("10.5555/b", "possible")]),
        ("References\nIto. Bees. doi:10.5555/b arXiv:2401.01234", []),
        ("https://doi.org/10.1145/XXXXXXX.XXXXXXX", []),
    ],
)
def test_find_identifiers_distinguishes_own_from_cited(page, expected):
    assert list(find_identifiers({}, [page], "")) == expected


def test_add_keeps_pdf_and_text_out_of_git_and_site(base, api):
    init_repository(base)
    shutil.copy(PAPERS / "two-column.pdf", base.root / "my [1] paper.pdf")
    api.add(base.root / "my [1] paper.pdf")
    commit_all(base)
    expected = [".gitignore", "records/.gitkeep", "records/literature/LIT-001.md"]
    assert base.run_git("ls-files").decode().split() == [*expected, "records/readings/NOTE-001.md"]
    with (base.root / "records/readings/NOTE-001.md").open("a") as file:
        file.write('\n"an insignificant change, or an abrupt decline of the patch"\n')
    assert "irreversible" in api.validate().problems[0].message
    assert base.run_cli("build", "--quick").returncode == 0
    site_files = read_files(base.root / "build").values()
    assert not any(b"irreversible" in data or data.startswith(b"%PDF") for data in site_files)


def test_search_follows_paper_through_renumber_but_not_to_other_work(base, api):
    base.write("records/schema.yml", "kinds: {LIT: {allocate: merge}}")
    api.add(PAPERS / "two-column.pdf")
    api.renumber()
    shutil.rmtree(base.root / ".predictive")
    assert [hit["id"] for hit in api.search("ambiguous two-patch naive")] == ["LIT-001"]
    base.write_record("LIT-001", title="Another work")
    assert api.search("ambiguous") == []


def test_add_writes_nothing_for_pdf_on_dry_run(base, api):
    assert len(api.add(PAPERS / "two-column.pdf", dry_run=True).added) == 2
    assert read_files(base.root) == {}


def test_add_reports_cause_for_unreadable_pdf(base, api, tmp_path, monkeypatch):
    with pypdfium2.PdfDocument.new() as document:
        document.new_page(100, 100)
        document.save(tmp_path / "scan.pdf")
    (tmp_path / "cut.pdf").write_bytes((PAPERS / "two-column.pdf").read_bytes()[:3000])
    (tmp_path / "page.pdf").write_text("<html>Sign in")
    monkeypatch.setattr(pdf, "MAX_PAGE_COUNT", 2)
    for path, message in {
        tmp_path / "scan.pdf": "scanned",
        tmp_path / "cut.pdf": "damaged",
        tmp_path / "page.pdf": "not a PDF",
        PAPERS / "encrypted.pdf": "encrypted",
        PAPERS / "two-column.pdf": "limit of 2",
    }.items():
        with pytest.raises(PredictiveError, match=f"{path.name} .*{message}"):
            api.add(path)
    assert read_files(base.root) == {}


def test_add_rejects_pdf_over_character_limit(api, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAPER_CHARACTERS", 1000)
    with pytest.raises(PredictiveError, match="limit of 1,000 characters"):
        api.add(PAPERS / "two-column.pdf")


@pytest.mark.parametrize(
    ("work_status", "expected_rules"),
    [(None, []), ("Deferred", []), ("Rejected", ["inactive-reference"])],
)
def test_add_starts_reading_without_warning_unless_luria_work_is_retired(
    base, server, work_status, expected_rules
):
    base.write(
        "luria.yaml",
        "vocabularies:\n"
        "  works: {Active: {}, Deferred: {}, Rejected: {}}\n"
        "  notes: {Read: {}, Unread: {}}\n"
        "schemes:\n"
        "  LIT: {dir: works, fields: {status: {vocabulary: works}}}\n"
        "  NOTE: {dir: notes, active: Read, fields: {status: {vocabulary: notes}},\n"
        "    references: {paper: {scheme: LIT}}}\n",
    )
    if work_status:
        base.write("works/LIT-001.md", f"---\ntitle: A\nstatus: {work_status}\ndoi: {DOI}\n---\n")
    server.items_by_doi[DOI] = {"title": TITLE}
    predictive.open(base.root).add(PAPERS / "two-column.pdf")
    problems = base.open_catalog().find_problems()
    assert [item.rule for item in problems if item.path.startswith("notes/")] == expected_rules
