"""Extract the text of a PDF's pages, with the layout breaks that quotation matching needs.

Lines are separated by one newline, and blocks by two. A block ends wherever the next line is not
directly below the last: at a column, a header, a footnote, a caption or a table cell.
"""

import ctypes
import math
import re
import unicodedata
from itertools import pairwise
from statistics import median_high, median_low
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

UNKNOWN_GLYPH = "\ufffd"

# These are relative to the height of the font.
_MAX_WORD_GAP = 0.85
_MAX_LINE_DISTANCE = 1.6
_MAX_HEIGHT_CHANGE = 0.12
_MIN_SUPERSCRIPT_RISE = 0.2
# PDFium replaces a hyphen and the line break after it with the character 2.
_LINE_PATTERN = re.compile(r"[^ \n\x02][^\n\x02]*+\x02?")
_WORD_PATTERN = re.compile(r"[^ \n\x02]++\x02?")
# A font without a Unicode map yields its character codes. These are those of TeX's OT1 and T1.
_TEX_LIGATURES = {
    chr(first_code + index): ligature
    for first_code in (0x0B, 0x1B)
    for index, ligature in enumerate(("ff", "fi", "fl", "ffi", "ffl"))
}
_TEX_LIGATURE_PATTERN = re.compile(
    r"(?<=[A-Za-z])[\x0b-\x0f\x1b-\x1f]|[\x0b-\x0f\x1b-\x1f](?=[a-z])"
)
# Word exports Calibri's ligatures ti, tt and ft as unrelated letters.
_UNKNOWN_GLYPH_PATTERN = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\uf8ff\ufffe\uffff]|(?<=[a-z])[ƟƩŌ]")
# TeX's default encoding draws an accent as a separate glyph before its letter.
_COMBINING_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_SEPARATE_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", _COMBINING_ACCENTS, strict=True))
_ACCENT_PATTERN = re.compile(rf"([{''.join(_SEPARATE_ACCENTS)}])([A-Za-zı])")
_LIGATURE_PATTERN = re.compile("[\ufb00-\ufb06]")


class Line(NamedTuple):
    text: str
    height: float  # of the font; 0 for text that is not horizontal
    starts_block: bool


class _Box(NamedTuple):
    left: float
    right: float
    bottom: float
    height: float


class _Word(NamedTuple):
    text: str
    first_box: _Box
    last_box: _Box


def extract_lines(text_page: pypdfium2.PdfTextPage) -> list[Line]:
    """Return the lines of `text_page`, in the order in which the PDF draws them."""
    handle, rectangle = text_page.raw, pdfium.FS_RECTF()
    pointer = ctypes.byref(rectangle)

    def get_box(index: int) -> _Box:
        pdfium.FPDFText_GetLooseCharBox(handle, index, pointer)
        bottom = rectangle.bottom
        return _Box(rectangle.left, rectangle.right, bottom, rectangle.top - bottom)

    characters = _read_characters(text_page)
    lines: list[Line] = []
    previous_box, previous_height = None, 0.0
    for match in _LINE_PATTERN.finditer(characters):
        words = [
            _Word(word[0], get_box(word.start()), get_box(word.end() - 1))
            for word in _WORD_PATTERN.finditer(characters, *match.span())
        ]
        angle = pdfium.FPDFText_GetCharAngle(handle, match.start())
        is_horizontal = min(angle, math.tau - angle) < 0.5
        for index, run in enumerate(_split_at_wide_gaps(words)):
            height = median_high(word.first_box.height for word in run)
            distance = previous_box.bottom - run[0].first_box.bottom if previous_box else 0
            is_next_line = 0 < distance < _MAX_LINE_DISTANCE * min(height, previous_height)
            is_same_font = abs(height - previous_height) <= _MAX_HEIGHT_CHANGE * height
            starts_block = bool(index) or not (is_next_line and is_same_font)
            text = "\n".join(map(_clean_text, _join_words(run).split("\n")))
            lines.append(Line(text, height * is_horizontal, starts_block))
            previous_box, previous_height = run[-1].last_box, height
    return lines


def _join_words(words: list[_Word]) -> str:
    """Join `words` with spaces, but set a superscript number apart from the numbers of the text.

    It is attached to the word before it or, at the start of a line, gets a line of its own.
    """
    pieces = [words[0].text]
    for left, right in pairwise(words):
        if right.text[0].isdigit() and _is_superscript(right.first_box, left.last_box):
            separator = " " if left.text[-1].isdigit() else ""
        elif left is words[0] and left.text[0].isdigit():
            separator = "\n" if _is_superscript(left.first_box, right.first_box) else " "
        else:
            separator = " "
        pieces.append(separator + right.text)
    return "".join(pieces)


def _is_superscript(box: _Box, base_box: _Box) -> bool:
    rise = (box.bottom - base_box.bottom) / (base_box.height or 1)
    return _MIN_SUPERSCRIPT_RISE < rise < 1


def _split_at_wide_gaps(words: list[_Word]) -> list[list[_Word]]:
    """Split a line between two columns, or at a line number. Justification widens every space."""
    gaps = [abs(right.first_box.left - left.last_box.right) for left, right in pairwise(words)]
    usual_gap = median_low(gaps) if len(gaps) > 1 else 0
    runs = [words[:1]]
    for gap, word in zip(gaps, words[1:], strict=True):
        if gap > max(_MAX_WORD_GAP * word.first_box.height, 1.3 * usual_gap):
            runs.append([])
        runs[-1].append(word)
    return runs


def format_lines(lines: list[Line]) -> str:
    return "".join(("\n\n" if line.starts_block else "\n") + line.text for line in lines).lstrip()


def _read_characters(text_page: pypdfium2.PdfTextPage) -> str:
    """Return one character for each index of `text_page`.

    PDFium's bulk API omits control characters, and returns U+FFFE for hyphens at a line end and for
    unmapped glyphs. Those are read by index, as is the whole page if the bulk text is not aligned.
    """
    handle, character_count = text_page.raw, text_page.count_chars()

    def read_character(index: int) -> str:
        code = pdfium.FPDFText_GetUnicode(handle, index)
        return chr(code) if code <= 0x10FFFF else UNKNOWN_GLYPH

    is_aligned = all(
        pdfium.FPDFText_GetTextIndexFromCharIndex(handle, index) == index
        for index in (0, character_count - 1)
    )
    text = text_page.get_text_range(errors="replace") if is_aligned else ""
    if len(text) == character_count and UNKNOWN_GLYPH not in text:
        text = re.sub("\ufffe", lambda match: read_character(match.start()), text)
    else:
        text = "".join(map(read_character, range(character_count)))
    return text.replace("\r\n", " \n").replace("\t", " ").replace("\N{NO-BREAK SPACE}", " ")


def _clean_text(text: str) -> str:
    text = re.sub("[\x02\xad\u2010]$", "-", text).replace("\xad", "")
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = _TEX_LIGATURE_PATTERN.sub(lambda match: _TEX_LIGATURES[match[0]], text)
    text = _LIGATURE_PATTERN.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _ACCENT_PATTERN.sub(
        lambda match: match[2].replace("ı", "i") + _SEPARATE_ACCENTS[match[1]], text
    )
    return unicodedata.normalize("NFC", _UNKNOWN_GLYPH_PATTERN.sub(UNKNOWN_GLYPH, text))
