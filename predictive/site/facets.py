"""Facets: the vocabulary fields of records, as filters of the site's tables."""

from typing import NamedTuple
from urllib.parse import urlencode

from predictive.records.schema.definitions import Field, Kind
from predictive.site.layout import ROOT_PLACEHOLDER

BUILT_IN_FILTERS = ("kind", "verdict", "state", "status", "tag", "basis", "flag")

_RESERVED_PARAMETERS = (*BUILT_IN_FILTERS, "q", "sort", "search")


class FacetLink(NamedTuple):
    """One value of a facet, linked to the table of the records that have it."""

    href: str
    label: str
    blurb: str


def list_facets(kind: Kind) -> list[Field]:
    """Return the facets of `kind`, its axis first. Tags have a filter of their own."""
    facets = (field for field in kind.facets if field.name != "tags")
    return sorted(facets, key=lambda field: field.name != kind.axis)


def get_filter_name(field: Field) -> str:
    """Return the query parameter of `field`: its name, prefixed if a built-in filter has it."""
    if field.name == "tags":
        return "tag"
    return f"field.{field.name}" if field.name in _RESERVED_PARAMETERS else field.name


def build_facet_link(field: Field, value: str) -> FacetLink:
    href = f"{ROOT_PLACEHOLDER}/records/?{urlencode({get_filter_name(field): value})}"
    blurb = field.terms[value].blurb if value in field.terms else ""
    return FacetLink(href, field.get_choice_label(value), blurb)


def format_field_label(kind: Kind, name: str) -> str:
    """Return the declared label of the field or relation `name`, or else its name as words."""
    if name in kind.fields and kind.fields[name].label:
        return kind.fields[name].label
    return name[:1].upper() + name[1:].replace("_", " ")
