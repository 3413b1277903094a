"""Text output of the worklist."""

import textwrap
from typing import TYPE_CHECKING

from predictive.cli.console import print_output

if TYPE_CHECKING:
    from predictive.queries.worklist import WorkItem, Worklist

_MAX_TITLE_CHARS = 90


def print_worklist(worklist: Worklist) -> None:
    blocks = []
    for key, heading, items in worklist.sections:
        omitted_count = worklist.omitted_counts[key]
        lines = [f"{heading} ({len(items) + omitted_count:,})", *map(_format_item, items)]
        if omitted_count:
            lines.append(f"  and {omitted_count:,} more, which --limit 0 lists.")
        blocks.append("\n".join(lines))
    print_output("\n\n".join(blocks))


def _format_item(item: WorkItem) -> str:
    title = textwrap.shorten(item["title"], _MAX_TITLE_CHARS, placeholder="…")
    return f"  {item['id']}  {item['standing']}  {title}\n      {item['reason']}"
