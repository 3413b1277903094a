"""Export LIT records as BibTeX, for LaTeX and reference managers."""

import re
from collections.abc import Mapping
from typing import Any

from predictive.queries.verdicts import VerdictIndex
from predictive.records.types import ensure_list

SIGNATURE = b"% Works exported by Predictive."

# Maps a CSL type to its BibTeX entry type and the name of its venue field.
_ENTRY_TYPES = {
    "article-journal": ("article", "journal"),
    "paper-conference": ("inproceedings", "booktitle"),
    "chapter": ("incollection", "booktitle"),
    "book": ("book", "series"),
    "thesis": ("phdthesis", "school"),
    "report": ("techreport", "institution"),
}
_SAME_NAME_FIELDS = ("titleaddon", "edition", "chapter", "series", "language", "publisher", "isbn")
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%#_$"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
)
_INLINE_MATH_PATTERN = re.compile(r"(\$[^\s$][^$%#&@]*?(?<![\s\\])\$(?!\d))")
_SAFE_COMMAND_PATTERN = re.compile(
    r"(?i:alpha|beta|gamma|delta|zeta|eta|iota|kappa|lambda|[mn]u|xi|omega|tau|upsilon|chi|psi)"
    r"|(?i:(?:var)?(?:epsilon|theta|pi|rho|sigma|phi))|math(?:bb|bf|cal|frak|it|rm|sf)|text|[lg]eq?"
    r"|frac|sqrt|infty|ell|times|cdot|pm|sim|approx|neq|to|in|log|ln|exp|sum|int|hat|bar|tilde|[,;!]"
)
_CAPITALIZED_WORD_PATTERN = re.compile(r"(?<=\s)[^\W_]*[A-Z][^\W_]*|^[^\W_]+[A-Z][^\W_]*")


def serialize_base(verdicts: VerdictIndex) -> tuple[bytes, int]:
    catalog = verdicts.catalog
    fields_by_id = catalog.get_all_fields()
    headers = [header for header in catalog.headers.values() if header.kind == "LIT"]
    used_keys = {header.id.casefold() for header in headers}
    entries = [SIGNATURE.decode()]
    for header in headers:
        fields = fields_by_id[header.id]
        citekey = str(fields.get("citekey") or "")
        if not re.fullmatch(r"[\w:./+-]+", citekey) or citekey.casefold() in used_keys:
            citekey = header.id
        used_keys.add(citekey.casefold())
        entries.append(_format_entry(citekey, fields | {"title": header.title}))
    return ("\n\n".join(entries) + "\n").encode(errors="replace"), len(headers)


def _format_entry(citekey: str, fields: Mapping[str, Any]) -> str:
    default = _ENTRY_TYPES["article-journal"] if fields.get("venue") else ("misc", "howpublished")
    entry_type, venue_field = _ENTRY_TYPES.get(str(fields.get("type")), default)
    if venue_field == "series" and (fields.get("series") or not fields.get("venue")):
        venue_field = "booktitle"
    has_only_editors = fields.get("editors") and fields.get("editors") == fields.get("authors")
    year = re.match(r"-?\d{1,4}", str(fields.get("year") or fields.get("published") or ""))
    month = re.match(r"\d{4}-0?(\d+)(?:-0?(\d+))?", str(fields.get("published")))
    authors = (
        ""
        if has_only_editors
        else _format_names(fields.get("authors") or fields.get("first_author"))
    )
    values = {
        "title": _escape_latex(fields["title"], protect_capitals=True),
        "author": authors + (" and others" if authors and fields.get("more_authors") else ""),
        "editor": _format_names(fields.get("editors")),
        "translator": _format_names(fields.get("translators")),
        "year": year[0] if year else "",
        "month": month[1] if month else "",
        "day": month[2] if month else "",
        **{
            name: ", ".join(map(_escape_latex, ensure_list(fields.get(name))))
            for name in _SAME_NAME_FIELDS
        },
        venue_field: _escape_latex(fields.get("venue")),
        "volume": _escape_latex(fields.get("volume")),
        "number": _escape_latex(fields.get("issue")),
        "pages": re.sub("[–—-]+", "--", _escape_latex(fields.get("pages"))),
        "doi": _escape_identifier(fields.get("doi")),
        "eprint": _escape_identifier(fields.get("arxiv")),
        "archiveprefix": "arXiv" if fields.get("arxiv") else "",
        "keywords": "; ".join(map(_escape_latex, ensure_list(fields.get("keywords")))),
        "url": _escape_identifier(fields.get("url")),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in values.items() if value)
    return f"@{entry_type}{{{citekey},\n{lines}}}"


def _escape_latex(value: Any, *, protect_capitals: bool = False) -> str:
    """Escape `value` for LaTeX, leaving safe inline math unchanged.

    If `protect_capitals`, wrap words with capitals in braces, so that a bibliography style does
    not convert them to lowercase.
    """
    segments = _INLINE_MATH_PATTERN.split(" ".join(str(value or "").split()))
    for index, segment in enumerate(segments):
        if index % 2 and _is_safe_math(segment):
            continue
        latex = re.sub(r"-(?=-)|`|'(?=')", r"\g<0>{}", segment.translate(_LATEX_ESCAPES))
        if protect_capitals:
            latex = _CAPITALIZED_WORD_PATTERN.sub(r"{\g<0>}", latex)
        segments[index] = latex
    return "".join(segments)


def _is_safe_math(formula: str) -> bool:
    """Return True if `formula` has balanced braces and uses only commands that typeset symbols."""
    brace_depth = 0
    for brace in re.findall("[{}]", formula):
        brace_depth += 1 if brace == "{" else -1
        if brace_depth < 0:
            return False
    commands = re.findall(r"\\([a-zA-Z]+|.)", formula)
    return (
        brace_depth == 0
        and "^^" not in formula
        and all(map(_SAFE_COMMAND_PATTERN.fullmatch, commands))
    )


def _format_names(names: Any) -> str:
    return " and ".join(filter(None, map(_format_name, ensure_list(names))))


def _format_name(name: Any) -> str:
    if not isinstance(name, dict):
        return _escape_latex(name)
    family_name, given_name = (_escape_latex(name.get(key)) for key in ("family", "given"))
    if not given_name:
        return f"{{{family_name}}}" if " " in family_name else family_name
    return ", ".join(
        f"{{{part}}}" if re.search(r"(?i),|\band\b", part) else part
        for part in (family_name, given_name)
    )


def _escape_identifier(value: Any) -> str:
    """Percent-encode whitespace, braces and backslashes in `value`, which BibTeX reads verbatim."""
    return re.sub(r"[\s{}\\]", lambda match: f"%{ord(match[0]):02X}", str(value or "").strip())
