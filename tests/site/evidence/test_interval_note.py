"""The position of the one explanation of an interval on a page."""

import re

import pytest

from predictive.site.evidence.interval_note import insert_interval_note, render_sentence

INTERVAL = '<small class="interval">(1 to 2)</small>'


@pytest.mark.parametrize(
    "template",
    [
        "<p>None</p>",
        "<p>a</p><p>b <a>@</a> c</p>NOTE<p>@</p>",
        "<ul><li>@ c NOTE</li><li>@</li></ul>",
        'NOTE<div class="scrolls"><table><tr><td><p>@</p></td></tr></table></div>',
        '<div><div class="gauge"><div class="bar">@</div><div>b</div></div>NOTE</div>',
        "<details><p>@</p></details><p>@</p>NOTE",
        "<details><p>@</p>NOTE</details>",
        "<h1>@</h1>NOTE<pre>@</pre>",
    ],
)
def test_insert_interval_note_follows_first_interval(template):
    expected = template.replace("@", INTERVAL)
    html = insert_interval_note(expected.replace("NOTE", ""))
    assert re.sub(r'<p class="meta interval-note".*?</p>', "NOTE", html) == expected


def test_render_sentence_keeps_markup_as_text():
    html = render_sentence('<b class="interval">`x`</b>')
    assert html == "&lt;b class=&quot;interval&quot;&gt;`x`&lt;/b&gt;"
