"""The filters of a table, with the labels that the schema declares."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from predictive.records.schema.definitions import Schema
from predictive.site.cards import VERDICT_ORDER
from predictive.site.facets import BUILT_IN_FILTERS, format_field_label, get_filter_name

type FilterValues = Mapping[str, Sequence[str]]  # one row's values, by filter name


class Filter(NamedTuple):
    name: str  # the query parameter
    label: str
    options: list[tuple[str, str]]  # the value and the label of each


def build_filters(schema: Schema, rows: Iterable[tuple[str, FilterValues]]) -> list[Filter]:
    """Return the built-in filters, and each facet for which one of `rows` has a value.

    Each row starts with its kind's label.
    """
    fields = {
        (kind.label, get_filter_name(field)): (kind, field)
        for kind in schema.kinds.values()
        for field in (*kind.facets, kind.fields["tags"], kind.fields["status"])
    }
    distinct_values = {
        (name, value, kind_label)
        for kind_label, values_by_name in rows
        for name, values in values_by_name.items()
        for value in filter(None, values)
    }
    filter_labels = {name: name.capitalize() for name in BUILT_IN_FILTERS}
    # Kinds may label one value differently, so each value has an ordered set of labels.
    value_labels: dict[str, dict[str, dict[str, None]]] = {name: {} for name in filter_labels}
    for name, value, kind_label in sorted(distinct_values):
        label = value
        if (kind_label, name) in fields:
            kind, field = fields[kind_label, name]
            label = field.get_choice_label(value)
            suffix = "" if name == field.name else f" of {kind_label}"
            filter_labels.setdefault(name, format_field_label(kind, field.name) + suffix)
        value_labels.setdefault(name, {}).setdefault(value, {})[label] = None
    return [
        Filter(name, filter_labels[name], _sort_options(name, labels))
        for name, labels in value_labels.items()
    ]


def _sort_options(name: str, labels: Mapping[str, Iterable[str]]) -> list[tuple[str, str]]:
    options = [(value, " / ".join(labels[value])) for value in labels]
    if name == "verdict":
        return sorted(options, key=lambda option: VERDICT_ORDER.index(option[0]))
    return sorted(options, key=lambda option: (option[1].casefold(), option))
