"""The selection of a check's labels from a table that several checks share."""

from collections.abc import Mapping


def select_labels(labels: Mapping[str, str], *names: str) -> dict[str, str]:
    """Return the `labels` of `names`. `@check` refuses a label for a name that the check lacks."""
    return {name: labels[name] for name in names}
