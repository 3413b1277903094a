import pytest

import predictive
from predictive.site.sections import remove_empty_sections
from tests.support.site_output import find_broken_links, read_page


def list_lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## A\n\n## B\ntext\n## C", "## B\ntext"),
        ("## A\n### B\n#### C\n## D\ntext\n", "## D\ntext"),
        ("## A\n### B\n### C\ntext\n### D\n", "## A\n### C\ntext"),
        ("## A\n### B\n## C\n### D\ntext\n", "## C\n### D\ntext"),
        ("## A\n<!-- Say why.\n\n## Hidden\nmore -->\n## B\ntext", "## B\ntext"),
        ("## A\n\n| id | claim |\n|---|---|\n\n## B\n- \n- [ ]\n1.\n\n---\n", ""),
        ("## A\n| id | claim |\n|---|:-:|\n|  |  |\n", ""),
        ("Intro\n\nA\n===\n\nB\n---\n\nC\n===\ntext\n", "Intro\nC\n===\ntext"),
        ("## A\n```\n# one\n# two\n```\n## B\n", "## A\n```\n# one\n# two\n```"),
    ],
)
def test_remove_empty_sections_keeps_only_content(text, expected, line_end):
    assert list_lines(remove_empty_sections(text.replace("\n", line_end))) == list_lines(expected)


@pytest.mark.parametrize(
    "text",
    [
        "## A\n| id | claim |\n|---|---|\n| C1 | x |\n",
        "## A\n![](plot.png)\n## B\n42\n## C\n`<!-- code -->`\n",
        "## A\n\n    # indented code\n\n#hashtag",
        "text <!-- a comment -->\n",
    ],
)
def test_remove_empty_sections_preserves_filled_text(text):
    assert remove_empty_sections(text) == text


def test_record_page_omits_empty_headings_of_new_record(base, site_builder):
    base.write_record("CLAIM-1")
    opened = predictive.open(base.root)
    claim, question, note = (opened.new(kind, "Fresh") for kind in ("CLAIM", "QUESTION", "NOTE"))
    base.write_record("CLAIM-1", f"See [why]({claim.id}.md#what-was-found).")
    base.write(question.path, f"{(base.root / question.path).read_text()}\nA trial.\n")
    site_directory = site_builder(base).destination
    text = " ".join(read_page(site_directory, item.id).text for item in (claim, question, note))
    for heading in ("What was found", "Limitations", "strength", "Why it is a question"):
        assert heading not in text
    assert "What would answer it A trial." in text
    assert find_broken_links(site_directory) == []
