"""Parse BibTeX and BibLaTeX. bibtexparser splits the file, and this module interprets fields."""

import logging
import re
from collections.abc import Iterator, Mapping
from itertools import batched

from bibtexparser.middlewares.names import (
    parse_single_name_into_parts,
    split_multiple_persons_names,
)
from bibtexparser.model import Block, Entry, ParsingFailedBlock, String
from bibtexparser.splitter import Splitter

from predictive.errors import PredictiveError
from predictive.intake.bibliography.dates import build_date, parse_date, parse_split_date
from predictive.intake.bibliography.identifiers import find_arxiv_id, find_doi, parse_arxiv_id
from predictive.intake.bibliography.latex import decode_latex
from predictive.intake.bibliography.names import parse_name
from predictive.intake.bibliography.work import (
    Name,
    Skipped,
    Work,
    collapse_whitespace,
    format_page_range,
    normalize_field_text,
    split_keywords,
)

type Fields = dict[str, str]

MAX_FIELD_CHARACTERS = 1_000_000
"""The maximum length of an expanded field. Nested macros could otherwise grow exponentially."""

# Silence bibtexparser's log: a block that fails to parse is reported as a skipped entry.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())

_BLOCK_HEADER_PATTERN = re.compile(
    r"^([ \t]*@)[ \t]*(\w+)(\s*)([{(])((?=\s*[\w-]+\s*=))?", re.MULTILINE
)
_REPEATED_COMMAS_PATTERN = re.compile(r",(?:[ \t]*+,)++([ \t]*+$)?", re.MULTILINE)
_COMMENT_TOKEN_PATTERN = re.compile(r'^[ \t]*@\w+[{(]|\\.|[{}"]|(?<![^\s,}"])%', re.MULTILINE)
_VALUE_TOKEN_PATTERN = re.compile(r'\s*(?:([{"])|([^\s#{}"=]+)(\s*=)?|\S)')
_DELIMITER_PATTERN = re.compile(r'\\.|[{}"]', re.DOTALL)
_CHARACTER_COMMAND_PATTERN = re.compile(r"(\\text(?:underscore|less|greater|asciitilde)) ?")
_EXTENDED_NAME_PATTERN = re.compile(r"\bfamily\s*=")  # BibLaTeX's extended name format
_CSL_TYPES = {
    "article": "article-journal",
    "inproceedings": "paper-conference",
    "conference": "paper-conference",
    "misc": "document",
    "unpublished": "manuscript",
    "techreport": "report",
    "manual": "report",
    "booklet": "pamphlet",
    **dict.fromkeys(("inbook", "incollection", "bookinbook"), "chapter"),
    **dict.fromkeys(("mvbook", "collection", "mvcollection", "proceedings"), "book"),
    **dict.fromkeys(("phdthesis", "mastersthesis"), "thesis"),
    **dict.fromkeys(("online", "electronic", "www"), "webpage"),
    **dict.fromkeys(("softwareversion", "softwaremodule", "codefragment"), "software"),
}
# ADS exports journal names as macros from the style files of astronomy journals.
_JOURNAL_MACROS = {
    r"\aap": "A&A", r"\aj": "AJ", r"\apj": "ApJ", r"\apjl": "ApJL", r"\apjs": "ApJS",
    r"\araa": "ARA&A", r"\mnras": "MNRAS", r"\nat": "Nature", r"\pasp": "PASP",
    r"\prd": "Phys. Rev. D", r"\pre": "Phys. Rev. E", r"\prl": "Phys. Rev. Lett.",
}  # fmt: skip
# These fields identify or describe a whole volume, so a chapter does not inherit them.
_NON_INHERITED_FIELDS = frozenset(
    {"title", "subtitle", "shorttitle", "doi", "eprint", "url", "abstract", "keywords", "note"}
    | {"titleaddon", "chapter"}
)


def read_bibtex(text: str, source: str) -> list[Work | Skipped]:
    """Return one result for each entry in `text`, including malformed and duplicate-key entries."""
    macros: Fields = {}
    entries: list[tuple[Entry, Fields] | Skipped] = []
    for block in map(_unwrap_block, Splitter(_repair_syntax(text)).split().blocks):
        location = f"{source}:{(block.start_line or 0) + 1}"
        if isinstance(block, String):
            macros[block.key.lower()] = next(_expand_field("", block.value, macros, location))[1]
        elif isinstance(block, Entry):
            entries.append((block, _expand_fields(block, macros, location)))
        elif isinstance(block, ParsingFailedBlock):
            first_line = collapse_whitespace((block.raw or "").partition("\n")[0])[:60]
            if not first_line.lower().startswith(("@comment", "@preamble", "@string")):
                reason = "invalid syntax: look for an unclosed brace or quote, or a missing `=`"
                entries.append(Skipped(f"{location} {first_line}", reason))
    # Iterate in reverse, so that the first entry with a duplicated key takes precedence.
    fields_by_key = {
        item[0].key.lower(): item[1] for item in reversed(entries) if isinstance(item, tuple)
    }
    return [
        _build_work(item[0], _inherit_fields(item[1], fields_by_key), source)
        if isinstance(item, tuple)
        else item
        for item in entries
    ]


def _repair_syntax(text: str) -> str:
    """Fix common syntax errors in `text` that the splitter rejects, preserving line numbers."""

    def repair_header(match: re.Match[str]) -> str:
        is_key_missing = match[5] is not None and match[2].lower() not in ("string", "comment")
        return f"{match[1]}{match[2]}{match[4]}{',' if is_key_missing else ''}{match[3]}"

    # Concatenated exports have a byte-order mark before the first entry of each file, and entries
    # copied from a web page are indented with no-break spaces.
    text = text.replace("\N{BYTE ORDER MARK}", "").replace("\N{NO-BREAK SPACE}", " ")
    text = _BLOCK_HEADER_PATTERN.sub(repair_header, text)
    # Collapse repeated commas only at the end of a line.
    text = _REPEATED_COMMAS_PATTERN.sub(lambda match: match[0] if match[1] is None else ",", text)
    # The last backslash of a value such as {C:\papers\} must not escape the closing brace.
    text = re.sub(r"\\(?<=[^\\]\\)(?=\},?$)", r"\\ ", text, flags=re.MULTILINE)
    return _strip_comments(text) if re.search(r'%(?<![^\s,}"]%)', text) else text


def _strip_comments(text: str) -> str:
    """Remove `%` comments between entries and between fields. Inside a value, `%` is literal."""
    chunks = []
    chunk_start = position = brace_depth = 0
    is_quoted = False
    while token := _COMMENT_TOKEN_PATTERN.search(text, position):
        position = token.end()
        if token[0].lstrip().startswith("@"):
            brace_depth, is_quoted = 1, False
        elif token[0] in ("{", "}"):
            brace_depth = max(0, brace_depth + (1 if token[0] == "{" else -1))
        elif token[0] == '"' and brace_depth == 1:
            is_quoted = not is_quoted
        elif token[0] == "%" and brace_depth <= 1 and not is_quoted:
            chunks.append(text[chunk_start : token.start()])
            line_end = text.find("\n", position)
            chunk_start = position = len(text) if line_end == -1 else line_end
    return "".join(chunks) + text[chunk_start:]


def _unwrap_block(block: Block) -> Block:
    """Return the entry inside `block` if it failed only for a duplicate key or field."""
    while isinstance(block, ParsingFailedBlock) and block.ignore_error_block is not None:
        block = block.ignore_error_block
    return block


def _expand_fields(entry: Entry, macros: Fields, location: str) -> Fields:
    """Return the fields of `entry` as LaTeX, with `macros` expanded.

    A repeated field keeps its first nonempty value, except that keyword lists are concatenated.
    """
    fields: Fields = {}
    for field in entry.fields:
        for name, value in _expand_field(field.key.lower(), field.value, macros, location):
            if name in ("keywords", "keyword") and fields.get(name):
                fields[name] += f"; {value}"
            elif not fields.get(name):
                fields[name] = value.strip()
    return fields


def _expand_field(
    name: str, raw_value: str, macros: Fields, location: str
) -> Iterator[tuple[str, str]]:
    """Yield `name` and the expansion of `raw_value`, an expression such as `"a" # macro # {b}`.

    If commas are missing, `raw_value` also contains the subsequent fields. Yield those too.
    """
    if raw_value.startswith("{") and raw_value.find("}") == len(raw_value) - 1:
        yield name, raw_value[1:-1]
        return
    value, position = "", 0
    while token := _VALUE_TOKEN_PATTERN.match(raw_value, position):
        position = token.end()
        opening_delimiter, identifier, equals_sign = token.groups()
        if opening_delimiter:
            end = _find_closing_delimiter(raw_value, position, opening_delimiter)
            value += raw_value[position:end]
            position = end + 1
        elif equals_sign:
            yield name, value
            name, value = identifier.lower(), ""
        elif identifier:  # an undefined macro, such as June, expands to its name
            value += macros.get(identifier.lower(), f" {identifier}")
        if len(value) > MAX_FIELD_CHARACTERS:
            raise PredictiveError(
                f"{location}: a field exceeds the limit of {MAX_FIELD_CHARACTERS:,} characters"
                " after macro expansion. Shorten it."
            )
    yield name, value


def _find_closing_delimiter(text: str, start: int, opening_delimiter: str) -> int:
    """Return the index of the delimiter that closes `opening_delimiter`, or `len(text)`."""
    closing_delimiter = "}" if opening_delimiter == "{" else '"'
    brace_depth = 0
    for token in _DELIMITER_PATTERN.finditer(text, start):
        if brace_depth == 0 and token[0] == closing_delimiter:
            return token.start()
        brace_depth += (token[0] == "{") - (token[0] == "}")
    return len(text)


def _inherit_fields(fields: Fields, fields_by_key: Mapping[str, Fields]) -> Fields:
    """Fill in missing `fields` from `crossref` and `xdata` parents.

    The chain is followed for three levels, which covers a chapter, its book and the book's series.
    """
    current_fields = fields
    for _ in range(3):
        for key in current_fields.get("xdata", "").lower().split(","):
            if key:
                fields = fields_by_key.get(key.strip(), {}) | fields
        if not current_fields.get("crossref"):
            break
        current_fields = fields_by_key.get(current_fields["crossref"].lower(), {})
        inherited_fields = {
            name: value
            for name, value in current_fields.items()
            if name not in _NON_INHERITED_FIELDS
        }
        fields = {"booktitle": current_fields.get("title", "")} | inherited_fields | fields
    return fields


def _build_work(entry: Entry, fields: Fields, source: str) -> Work | Skipped:
    def get_text(*names: str) -> str:
        latex = next(filter(None, map(fields.get, names)), "")
        return latex and _convert_to_text(latex)

    def get_verbatim(name: str) -> str:
        return _convert_verbatim(fields.get(name, ""))

    citekey = collapse_whitespace(entry.key)
    location = f"{source}:{(entry.start_line or 0) + 1} {citekey}".rstrip()
    if entry.entry_type in ("xdata", "set"):
        return Skipped(location, f"@{entry.entry_type} is an auxiliary entry type, not a work")
    how_published, eprint = get_verbatim("howpublished"), get_verbatim("eprint")
    url = re.split(r"[;,]? (?=https?://)", get_verbatim("url"))[0]  # Mendeley exports several
    venue = get_text("journal", "journaltitle", "booktitle", "eventtitle", "school", "institution")
    doi = find_doi((get_verbatim("doi"), url, how_published, get_verbatim("note")))
    archive = get_text("archiveprefix", "eprinttype") or "arxiv"
    arxiv_id = (
        (parse_arxiv_id(eprint) if archive.lower() == "arxiv" else "")
        or parse_arxiv_id(get_text("arxiv", "arxivid"))
        or find_arxiv_id(
            (doi, url, venue, how_published, get_verbatim("volume"), get_verbatim("note"))
        )
    )
    year = re.sub(r"\\noopsort\{[^{}]*\}|[{}]", " ", fields.get("year", ""))
    date = parse_date(get_verbatim("date")) or parse_split_date(year, get_text("month"))
    day = int(get_text("day")) if re.fullmatch(r"[0-9]{1,2}", get_text("day")) else 0
    full_date = date and build_date(date.year, date.month, day)
    notes = (
        "" if date else get_text("year"),  # a year that is not a date, such as "in press"
        get_text("howpublished"),
        get_text("note"),
    )
    return Work(
        entry=location,
        title=": ".join(filter(None, (get_text("title", "shorttitle"), get_text("subtitle")))),
        authors=_parse_names(fields.get("author", "")),
        more_authors=bool(re.search(r"(?:and others|et al\.)$", fields.get("author", ""))),
        editors=_parse_names(fields.get("editor", "")),
        date=date,
        type=_CSL_TYPES.get(entry.entry_type, entry.entry_type),
        venue=_JOURNAL_MACROS.get(venue, venue),
        volume=get_text("volume"),
        issue=get_text("number", "issue", "part"),
        pages=format_page_range(get_text("pages", "eid")),
        publisher=get_text("publisher", "organization"),
        doi=doi,
        arxiv=arxiv_id,
        url=url or (how_published if how_published.startswith("http") else ""),
        isbn=get_verbatim("isbn"),
        citekey=citekey,
        keywords=split_keywords([get_text("keywords", "keyword", "author_keywords")]),
        abstract=get_text("abstract"),
        note=" ".join(filter(None, notes)),
        annotation=get_text("annote", "annotation"),
        edition=get_text("edition", "version"),
        chapter=get_text("chapter"),
        series=get_text("series"),
        title_addon=get_text("titleaddon"),
        translators=_parse_names(fields.get("translator", "")),
        language=get_text("language", "langid"),
        day=full_date.day if full_date else 0,
    )


def _convert_to_text(latex: str) -> str:
    return normalize_field_text(decode_latex(latex))


def _convert_verbatim(latex: str) -> str:
    """Remove the escapes that exporters add to a URL or an identifier, and keep `~` and `--`."""
    latex = _CHARACTER_COMMAND_PATTERN.sub(lambda match: decode_latex(match[1]), latex)
    return collapse_whitespace(re.sub(r"\\url|\\++(?=[_&%#~$])|[{}]", "", latex))


def _parse_names(field: str) -> tuple[Name, ...]:
    # DBLP appends a number such as 0001 to distinguish authors with the same name.
    field = re.sub(r" 0\d{3}\b", "", collapse_whitespace(field))
    people = split_multiple_persons_names(field) if "{" in field else re.split("(?i) and ", field)
    is_list = ";" in field or field.count(",") > 2 or re.match(r"[^,.]+ [A-Z][A-Z.-]*\.,", field)
    if len(people) == 1 and is_list and not ("{" in field or _EXTENDED_NAME_PATTERN.search(field)):
        people = _split_punctuated_names(field)
    names = (
        _parse_bibtex_name(person.strip())
        for person in people
        if person not in ("others", "et al.")
    )
    return tuple(name for name in names if name.family)


def _split_punctuated_names(field: str) -> list[str]:
    """Split `field`, in which names are separated by semicolons or commas instead of `and`."""
    if ";" in field:
        return field.split(";")
    parts = field.split(",")
    if " " in parts[0].strip() and len(parts[1].split()) > 1:
        return parts
    return [",".join(pair) for pair in batched(parts, 2, strict=False)]


def _parse_bibtex_name(person: str) -> Name:
    if _EXTENDED_NAME_PATTERN.search(person):
        assignments = (assignment.partition("=") for assignment in person.split(","))
        values = {key.strip(): value for key, _, value in assignments}
        family_name = f"{values.get('prefix', '')} {values.get('family', '')}"
        given_name = f"{values.get('given', '')} {values.get('suffix', '')}"
    elif person.count(",") == 1 and "{" not in person:
        family_name, given_name = person.split(",")
    elif not re.search(r"[{\\~,]", person):
        return parse_name(normalize_field_text(person))
    else:
        parts = parse_single_name_into_parts(person, strict=False)
        family_name, given_name = " ".join(parts.von + parts.last), " ".join(parts.first + parts.jr)
    return Name(_convert_to_text(family_name), _convert_to_text(given_name))
