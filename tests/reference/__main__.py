"""Write the manual's reference pages from the docstrings."""

from tests.reference.pages import load_package, render_pages
from tests.support.manual import DOCS

for name, text in render_pages(load_package()).items():
    (DOCS / f"{name}.md").write_text(text, encoding="utf-8", newline="\n")
