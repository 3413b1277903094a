"""The record filters of `list`."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from predictive.errors import PredictiveError
from predictive.formatting import format_suggestion
from predictive.queries.record_verdict import AGGREGATE_VERDICTS
from predictive.queries.standing import StandingIndex
from predictive.queries.verdicts import VerdictIndex
from predictive.records.catalog import Catalog
from predictive.records.types import get_record_id


def filter_records(
    index: VerdictIndex,
    *,
    kind: str | Sequence[str] = (),
    status: str | Sequence[str] = (),
    tag: str | Sequence[str] = (),
    verdict: str | Sequence[str] = (),
    at_risk: bool | None = None,
    stale: bool | None = None,
    contested: bool | None = None,
    where: Mapping[str, str | Sequence[str]] | None = None,
) -> list[str]:
    """Return the ids that pass every filter. A filter with several values matches any."""
    catalog, schema_kinds = index.catalog, index.catalog.schema.kinds
    prefix_by_name = {definition.label: definition.prefix for definition in schema_kinds.values()}
    prefix_by_name |= {prefix: prefix for prefix in schema_kinds}
    prefixes = {prefix_by_name[name] for name in _match_choices("kind", kind, prefix_by_name)}
    ids = catalog.list_ids(prefixes)
    if status:
        choices = [name for definition in schema_kinds.values() for name in definition.statuses]
        choices += [name for prefix in schema_kinds for name in catalog.get_ids_by_status(prefix)]
        statuses = _match_choices("status", status, dict.fromkeys(choices))
        ids = list(filter(set(catalog.find_ids_by_status(statuses)).__contains__, ids))
    for name, values in (where or {}).items():
        matching_ids = _find_ids_by_value(catalog, name, _ensure_sequence(values))
        ids = [record_id for record_id in ids if record_id in matching_ids]
    if contested is not None:
        contested_ids = StandingIndex(index).contested
        ids = [record_id for record_id in ids if (record_id in contested_ids) == contested]
    if at_risk is not None:
        ids = [record_id for record_id in ids if (record_id in index.at_risk) == at_risk]
    if stale is not None:
        catalog.load_headers(index.checked_record_ids)
        stale_ids = {name for name in index.checked_record_ids if index.of(name).stale}
        ids = [record_id for record_id in ids if (record_id in stale_ids) == stale]
    if tags := {value.casefold() for value in _ensure_sequence(tag)}:
        ids = [
            record_id
            for record_id, header in catalog.load_headers(ids).items()
            if not tags.isdisjoint(map(str.casefold, header.tags))
        ]
    if verdicts := _match_choices("verdict", verdict, AGGREGATE_VERDICTS):
        ids = [name for name, actual in index.get_verdicts(ids).items() if actual in verdicts]
    return ids


def _find_ids_by_value(catalog: Catalog, name: str, values: Sequence[str]) -> set[str]:
    """Return the records whose field `name` has one of `values`: a term, its label, or an id."""
    kinds = catalog.schema.kinds.values()
    field_names = dict.fromkeys(key for kind in kinds for key in kind.fields)
    name = {_normalize_choice(key): key for key in field_names}.get(_normalize_choice(name), name)
    fields = [kind.fields[name] for kind in kinds if name in kind.fields]
    if fields and all(field.targets for field in fields):
        targets = set(map(catalog.require_id, values))
        return {
            get_record_id(source)
            for source, target in catalog.get_field_pairs(name)
            if target in targets or get_record_id(target) in targets
        }
    values_by_id = catalog.get_field_values(name)
    if not fields and not values_by_id:
        facets = dict.fromkeys(field.name for kind in kinds for field in kind.facets)
        raise PredictiveError(
            f"Invalid `where` field {name!r}: expected a field of the records, such as "
            f"{', '.join(facets) or 'status'}.{format_suggestion(name, field_names)}"
        )
    used_values = dict.fromkeys(value for items in values_by_id.values() for value in items)
    choices = dict.fromkeys(choice for field in fields for choice in field.choices)
    expected: set[tuple[str, str]] = set()  # (kind prefix, value); "" is any kind
    for value in values:
        normalized = _normalize_choice(value)
        # A term takes precedence over another term's label.
        matches = {item for item in choices | used_values if _normalize_choice(item) == normalized}
        labelled = {
            (kind.prefix, choice)
            for kind in kinds
            if name in kind.fields and not matches
            for choice, term in kind.fields[name].terms.items()
            if _normalize_choice(term.label) == normalized
        }
        if choices and not (matches or labelled):
            matches = _match_choices(name, value, choices)
        expected |= labelled | {("", item) for item in matches}
    return {
        record_id
        for record_id, items in values_by_id.items()
        for item in items
        if ("", item) in expected or (record_id.partition("-")[0], item) in expected
    }


def _ensure_sequence(values: object) -> Sequence[str]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(map(str, values))
    return [str(values)]


def _normalize_choice(value: str) -> str:
    return value.casefold().replace("-", " ").replace("_", " ")


def _match_choices(
    parameter: str, values: str | Sequence[str], choices: Collection[str]
) -> set[str]:
    """Return the `choices` equal to one of `values`, ignoring case and word separators.

    Raise `PredictiveError`, naming `parameter`, for a value that matches no choice.
    """
    matched_choices: set[str] = set()
    for value in _ensure_sequence(values):
        normalized = _normalize_choice(value)
        if not (
            matches := {choice for choice in choices if _normalize_choice(choice) == normalized}
        ):
            raise PredictiveError(
                f"Invalid `{parameter}` {value!r}: expected one of "
                f"{', '.join(filter(None, choices))}.{format_suggestion(value, choices)}"
            )
        matched_choices |= matches
    return matched_choices
