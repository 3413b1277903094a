"""Benchmarks of `add`, quotations, `renumber` and exports. See `features`."""

import sys
import textwrap
from itertools import accumulate, batched

from tests.benchmarks.inputs import commit_all, sync_filesystem, write_files
from tests.benchmarks.measure import (
    PREDICTIVE,
    Measurement,
    create_python_command,
    measure_command,
    measure_optional_peer,
)

VOCABULARY_SIZE, WORDS_PER_PAGE, QUOTATIONS_PER_PAGE = 8_000, 650, 2
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstv" for vowel in "aeiou"]
ENTRY_TEMPLATE = """@article{{work{n},
  title = {{{title} in {{B}}ayesian agents}}, author = {{M\\"uller{n}, A. and {name}, B.}},
  journal = {{Journal of Examples}}, year = {{20{year:02}}}, volume = {{{year}}},
  pages = {{1--{n}}}, doi = {{10.5555/example.{n}}}, abstract = {{{abstract}}}}}
"""


def create_text_generator(rng):
    """Return a function from a word count to that many pseudo-words, with Zipf frequencies."""
    words = ["".join(rng.choices(SYLLABLES, k=rng.randint(1, 4))) for _ in range(VOCABULARY_SIZE)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY_SIZE + 1)))
    return lambda word_count: " ".join(rng.choices(words, cum_weights=weights, k=word_count))


def create_empty_base(directory):
    (directory / "base" / "records").mkdir(parents=True)
    return directory / "base"


def serialize_pdf(page_texts):
    """Return a PDF that sets each of the ASCII `page_texts` in two columns, below a header."""
    page_references = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(page_texts)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(page_texts)} /Kids [{page_references}] "
        "/MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Times-Roman >>",
    ]
    for index, text in enumerate(page_texts):
        lines = textwrap.wrap(text, 54)
        stream = f"BT /F 8 Tf 60 760 Td (Journal of Examples, page {index + 1}) Tj ET\n"
        for column, rows in enumerate(batched(lines, (len(lines) + 1) // 2, strict=False)):
            operators = "".join(f"({row}) ' " for row in rows)
            stream += f"BT /F 9 Tf 11 TL {60 + 260 * column} 735 Td {operators}ET\n"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Contents {5 + 2 * index} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}endstream",
        ]
    chunks = ["%PDF-1.4\n", *(f"{n} 0 obj\n{body}\nendobj\n" for n, body in enumerate(objects, 1))]
    *offsets, table_offset = accumulate(map(len, chunks))
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    return (
        f"{''.join(chunks)}xref\n0 {len(chunks)}\n0000000000 65535 f \n{table}"
        f"trailer\n<< /Size {len(chunks)} /Root 1 0 R >>\nstartxref\n{table_offset}\n%%EOF\n"
    )


def measure_paper(directory, page_count, rng):
    root, generate_text = create_empty_base(directory), create_text_generator(rng)
    page_texts = [generate_text(WORDS_PER_PAGE) for _ in range(page_count)]
    write_files(directory, {"paper.pdf": serialize_pdf(page_texts)})
    yield Measurement(
        "`add` of a PDF",
        measure_command([*PREDICTIVE, "add", directory / "paper.pdf"], root),
        "`pdftotext`",
        measure_optional_peer(["pdftotext", "paper.pdf"], directory, ["pdftotext"]),
    )
    words, quotations = " ".join(page_texts).split(), []
    for index in range(page_count * QUOTATIONS_PER_PAGE):
        start = rng.randrange(len(words) - 40)
        quoted_words = words[start : start + 40]
        if index % 10 == 0:
            quoted_words[20] = "misquoted"
        quotations.append(f"\n> {' '.join(quoted_words)}\n")
    [reading_path] = root.glob("records/*/NOTE-*.md")
    for task, addition in (
        ("`validate`, two quotations a page, a tenth wrong", "".join(quotations)),
        ("`validate` after quoting one more", f"\n> {' '.join(words[100:140])}\n"),
        ("`validate`, unchanged", ""),
    ):
        with reading_path.open("a", encoding="utf-8") as file:
            file.write(addition)
        yield Measurement(task, measure_command([*PREDICTIVE, "validate"], root))


def write_vault(directory, note_count, rng):
    """Write linked notes of 300 words, of which a tenth have invalid front matter."""
    generate_text, files = create_text_generator(rng), {".obsidian/app.json": "{}"}
    titles = [f"{generate_text(3)} {index}" for index in range(note_count)]
    for index, title in enumerate(titles):
        status = "status: in-progress\n" if index % 10 == 0 else ""
        paragraphs = [f"{generate_text(60)}, see [[{rng.choice(titles)}]]." for _ in range(5)]
        body = "\n\n".join([*paragraphs[:2], f"## {generate_text(3)}", *paragraphs[2:]])
        front_matter = f"tags: [topic{index % 30}]\naliases: [note{index}]\n{status}"
        files[f"area{index % 20}/{title}.md"] = f"---\n{front_matter}---\n{body}\n"
    write_files(directory, files)


def measure_vault(directory, note_count, rng):
    root, vault = create_empty_base(directory), directory / "vault"
    write_vault(vault, note_count, rng)
    yield Measurement("`add` of a vault", measure_command([*PREDICTIVE, "add", vault], root))
    sync_filesystem()
    measure_command([*PREDICTIVE, "show", "NOTE-1"], root)  # fills the index
    yield Measurement(
        "`base.add` of it again",
        measure_command(create_python_command(f"base.add({str(vault)!r})"), root),
    )
    for suffix in ("json", "csv", "sqlite"):
        cost = measure_command([*PREDICTIVE, "export", f"base.{suffix}"], root)
        yield Measurement(f"`export` of its notes and works to .{suffix}", cost)


def write_bibliography(path, entry_count, rng):
    generate_text = create_text_generator(rng)
    entries = (
        ENTRY_TEMPLATE.format(
            n=n,
            year=n % 25,
            title=generate_text(8).capitalize(),
            name=generate_text(1).capitalize(),
            abstract=generate_text(100),
        )
        for n in range(entry_count)
    )
    path.write_text("".join(entries), encoding="utf-8")


def measure_bibliography(directory, entry_count, rng):
    root, path = create_empty_base(directory), directory / "library.bib"
    write_bibliography(path, entry_count, rng)
    peer_source = (
        "import bibtexparser as b; "
        "b.parse_file('library.bib', append_middleware=[b.middlewares.LatexDecodingMiddleware()])"
    )
    yield Measurement(
        "`add` of a BibTeX file",
        measure_command([*PREDICTIVE, "add", path], root),
        "bibtexparser, reading only",
        measure_command([sys.executable, "-c", peer_source], directory),
    )
    measure_command([*PREDICTIVE, "validate"], root)
    yield Measurement("`export` to .bib", measure_command([*PREDICTIVE, "export", "out.bib"], root))


def measure_renumbering(root, record_count, rng):
    generate_text = create_text_generator(rng)
    record_ids = [f"CLAIM-tmp{index:05x}" for index in range(record_count)]
    files = {
        f"records/claims/{record_id}.md": f"---\ntitle: {generate_text(8)}\nstatus: Proposed\n---\n"
        f"{generate_text(200)}. See {' and '.join(rng.sample(record_ids, 3))}.\n"
        for record_id in record_ids
    }
    write_files(root, files)
    measure_command(["git", "init", "--quiet", "--initial-branch", "main"], root)
    commit_all(root)
    yield Measurement("`renumber`", measure_command([*PREDICTIVE, "renumber"], root))
