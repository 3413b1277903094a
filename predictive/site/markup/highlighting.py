"""Syntax highlighting at build time."""

from functools import lru_cache
from html import escape

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

MAX_HIGHLIGHTED_CODE_LENGTH = 100_000

_FORMATTER = HtmlFormatter(nowrap=True)


@lru_cache(maxsize=32)  # the page of each check shows the whole of its file
def render_code_block(code: str, language: str = "") -> str:
    """Render `code`, with highlighting unless it is too long or `language` is unknown."""
    lexer = _find_lexer(language.lower()) if len(code) <= MAX_HIGHLIGHTED_CODE_LENGTH else None
    html = highlight(code, lexer, _FORMATTER) if lexer else escape(code)
    return f'<div class="highlight"><pre><code tabindex="0">{html}</code></pre></div>'


@lru_cache(maxsize=256)
def _find_lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language) if language else None
    except ClassNotFound:
        return None
