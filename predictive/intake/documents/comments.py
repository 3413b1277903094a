"""Recognize the comment syntax of other editors, so that a private remark is never published.

A record has one comment syntax, `<!-- -->`. Each comment of a source is kept in that form.
"""

import re

from predictive.records.comments import CODE_OR_COMMENT, replace_outside_code

_HTML = r"<!--(?P<html>.*?)(?:-->|\Z)"
_CRITIC_MARKUP = r"\{>>(?P<critic>.*?)(?:<<\}|\Z)"
_ORG_BLOCK = (
    r"(?i:#\+begin_(?P<block_name>comment|private)\b(?P<org>.*?)(?:#\+end_(?P=block_name)|\Z))"
)
_NOT_CELL_MAGIC = r"(?!(?:time|timeit|bash|capture|writefile|html|script|sh|sql|cython)\b)"
_MARKDOWN = (
    _CRITIC_MARKUP,
    _ORG_BLOCK,  # Logseq
    r"\{%-? *comment *-?%\}(?P<liquid>.*?)(?:\{%-? *endcomment *-?%\}|\Z)",
    r"\{/\*(?P<mdx>.*?)(?:\*/\}|\Z)",
    r"^ {0,3}\[(?://|comment)\]: *(?:#|<>) +(?P<definition>[^\n]*)",
    r"^(?P<fence>:{3,}+) *\{[^\n{}]*\.(?:content-)?hidden *\}(?P<quarto>.*?)(?:^(?P=fence) *$|\Z)",
    r"^(?P<chunk>```\{[^\n]*?(?:include *= *F|\}\n#\| *include: *false).*?(?:^``` *$|\Z))",
    r"(?:\A|(?<=\n\n))(?P<myst>(?:% [^\n]*(?:\n(?=% ))?)++)",
)
# An unclosed comment extends to the end of the note, as it does in Obsidian.
_OBSIDIAN = (
    rf"(?<!\\)%%{_NOT_CELL_MAGIC}(?P<obsidian>.*?)%%",
    rf"(?<![^\s])%%{_NOT_CELL_MAGIC}(?P<unclosed>.*)",
)
_BLOCK_OF_C = r"(?<![^\s])/\*(?P<block>.*?)(?:\*/|\Z)"
_PATTERNS_BY_SYNTAX = {
    "latex": (
        r"\\begin\{(?P<environment>verbatim|lstlisting|minted)\}.*?(?:\\end\{(?P=environment)\}|\Z)",
        r"\\begin\{comment\}(?P<block>.*?)(?:\\end\{comment\}|\Z)",
        r"\\iffalse\b(?P<conditional>(?:\\if(?!f\b|thenelse)[a-z]*+.*?(?:\\fi\b|\Z)|.)*?)(?:\\fi\b|\Z)",
        r"\\(?:todo|fixme|fxnote|comment)(?:\[[^\[\]]*\])?"
        r"\{(?P<todo>(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}?",
        r"(?<=\\end\{document\})(?P<trailer>.+)",
        r"\\(?:url|href)\{[^{}]*+\}|\\[\\%]",
        r"^[ \t]*%++(?P<whole_line>[^\n]*)\n?",
        r"%++(?P<line>[^\n]*)",
    ),
    "org": (
        r"(?i:^[ \t]*#\+begin_(?:src|example)\b.*?(?:#\+end_(?:src|example)|\Z))",
        _ORG_BLOCK,
        r"^(?P<subtree>(?P<stars>\*++) (?:(?:[A-Z]+ )?COMMENT\b|[^\n]*:(?:noexport|ARCHIVE):)"
        r"[^\n]*+(?:\n(?:(?!\*++ )|(?=(?P=stars)\*))[^\n]*+)*+)",
        r"^[ \t]*(?P<drawer>:(?:LOGBOOK|PROPERTIES):.*?(?::END:|\Z))",
        r"@@comment:(?P<inline>.*?)(?:@@|\Z)",
        r"^[ \t]*#(?: |(?i:\+comment:))(?P<line>[^\n]*)\n?",
    ),
    "rst": (
        r"^(?P<indent> *+)\.\.(?= |$)(?! +(?:[\w:-]+::|[_\[|]))"
        r"(?P<block>[^\n]*+(?:\n++(?P=indent)[ \t][^\n]*+)*+)",
    ),
    "asciidoc": (r"^/{4,}$(?P<block>.*?)(?:^/{4,}$|\Z)", r"^//(?P<line>[^\n]*)\n?"),
    "typst": (_BLOCK_OF_C, r"(?<![:/])//(?P<line>[^\n]*)"),
    # A line that starts with `%%` can be a MATLAB section, so only unambiguous forms count.
    "text": (r"^%%$(?P<block>.*?)(?:%%|\Z)", r"%%(?P<inline>[^\n%]+)%%", _ORG_BLOCK),
}
_SYNTAX_BY_SUFFIX = {
    **dict.fromkeys((".tex", ".ltx", ".latex", ".rnw"), "latex"),
    **dict.fromkeys((".adoc", ".asciidoc"), "asciidoc"),
    ".org": "org",
    ".rst": "rst",
    ".typ": "typst",
}
_SYNTAX_MARKERS = {
    "latex": re.compile(r"^\\(?:documentclass|begin\{document\}|section\*?\{)", re.MULTILINE),
    "org": re.compile(r"^#\+title:", re.MULTILINE | re.IGNORECASE),
}
_COMMENT_DELIMITERS = "%{[<#:`"  # the first character of each syntax in Markdown
_FLAGS = re.DOTALL | re.MULTILINE
_DELIMITER_GROUPS = ("block_name", "fence", "environment", "stars", "indent")


def format_comment(text: str) -> str:
    """Return `text` as a comment of a record."""
    return f"<!-- {text.strip().replace('-->', '--&gt;').replace('<!--', '&lt;!--')} -->"


def convert_markdown_comments(text: str, *, has_r_code: bool = False) -> tuple[str, bool]:
    """Rewrite the comments in Markdown `text`, outside code, in place.

    Also return whether one was unclosed. If `has_r_code`, `%%` is R's remainder operator.
    """
    pattern = "|".join((*_MARKDOWN, *(() if has_r_code else _OBSIDIAN)))
    unclosed_matches = []

    def replace_comment(match: re.Match[str]) -> str:
        if match.lastgroup == "unclosed":
            unclosed_matches.append(match)
        content = _get_content(match)
        return match[0] if content is None else format_comment(content)

    def convert_comments(text: str, skipped_pattern: str) -> str:
        # The lookahead rejects most positions without trying each alternative.
        start = f"(?=[{re.escape(_COMMENT_DELIMITERS)}~]|^ )"
        return re.sub(
            f"{start}(?:{pattern}|{skipped_pattern})", replace_comment, text, flags=_FLAGS
        )

    text = convert_comments(text, CODE_OR_COMMENT.pattern)
    if "`" in text or "~~~" in text:
        text = replace_outside_code(
            text, _COMMENT_DELIMITERS, lambda masked: convert_comments(masked, "<!--.*?(?:-->|\\Z)")
        )
    return text, bool(unclosed_matches)


def extract_comments(text: str, suffix: str) -> tuple[str, list[str]]:
    """Return `text`, from a file with extension `suffix`, without its comments, and the comments.

    They are removed before any other conversion, which could put one inside a code block.
    """
    detected = (name for name, pattern in _SYNTAX_MARKERS.items() if pattern.search(text))
    syntax = _SYNTAX_BY_SUFFIX.get(suffix) or next(detected, "text")
    comments = []

    def remove_comment(match: re.Match[str]) -> str:
        if (content := _get_content(match)) is None:
            return match[0]
        comments.append(content.strip())
        return ""

    pattern = "|".join((_HTML, _CRITIC_MARKUP, *_PATTERNS_BY_SYNTAX[syntax]))
    return re.sub(pattern, remove_comment, text, flags=_FLAGS), list(filter(None, comments))


def _get_content(match: re.Match[str]) -> str | None:
    """Return the text of the comment that `match` found, or None if it found code."""
    groups = (value for name, value in match.groupdict().items() if name not in _DELIMITER_GROUPS)
    return next((value for value in groups if value is not None), None)
