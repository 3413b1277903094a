"""Loading of a base's schema: the built-in one extended by `records/schema.yml`, or Luria's."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, cast, get_args

from predictive.formatting import format_suggestion
from predictive.records.root import RECORDS_DIRECTORY, SCHEMA_PATHS, find_luria_config
from predictive.records.schema.config_reader import ConfigTable
from predictive.records.schema.definitions import ALLOCATION_MODES, Field, FieldType, Kind, Schema
from predictive.records.schema.shared_settings import build_terms, read_journals, read_rules
from predictive.records.schema.statuses import StatusMeaning, classify_statuses

_DEFAULT_STATUSES = ("Active", "Proposed", "Deferred", "Rejected", "Superseded")
# "support", "opposition" and "source" affect only how the argument map draws a relation.
_RELATION_MEANINGS = (
    "route",
    "objection",
    "counterexample",
    "support",
    "opposition",
    "source",
    "none",
)
_FIXED_TYPE_FIELDS = frozenset(
    ("title", "status", "statement", "parts", "untestable", "tags", "number", "formerly")
)


def load_schema(root: Path) -> Schema:
    """Return the schema of the base at `root`, from its Luria config if it has one."""
    if config_path := find_luria_config(root):
        from predictive.records.schema.luria import load_luria_schema

        schema = load_luria_schema(root, config_path, builtin=load_native_schema())
    else:
        schema = load_native_schema(root)
    return _add_promotion_relation(schema)


def _add_promotion_relation(schema: Schema) -> Schema:
    """Make `promoted_from` a dependency of a CLAIM whose `grounds` cannot name a reading's row."""
    kind = schema.kinds.get("CLAIM")
    if not kind or "promoted_from" in kind.fields:
        return schema
    if (
        (grounds := kind.fields.get("grounds"))
        and "NOTE" in grounds.targets
        and not grounds.advisory
    ):
        return schema
    field = Field("promoted_from", targets=("NOTE",), advisory=True)
    return replace(
        schema,
        kinds={**schema.kinds, "CLAIM": replace(kind, fields={**kind.fields, field.name: field})},
        dependency_relations=schema.dependency_relations | {field.name},
    )


def load_native_schema(root: Path | None = None) -> Schema:
    """Return the built-in schema, extended by the schema file in `root` if there is one."""
    configs = [ConfigTable.from_file(Path(__file__).parent, "builtin.yml")]
    path = next((path for path in SCHEMA_PATHS if root and (root / path).exists()), None)
    if root and path:
        configs.append(ConfigTable.from_file(root, path))
    prefixes = list(
        dict.fromkeys(prefix for config in configs for prefix in config.get_table("kinds").values)
    )

    relations: dict[str, Field] = {}
    dependency_relations: set[str] = set()
    meanings: dict[str, str] = {}
    for name, spec in (pair for config in configs for pair in config.iter_tables("relations")):
        existing = relations.get(name, Field(name, many=True))
        targets = _parse_targets(spec, prefixes)
        relations[name] = replace(
            existing,
            targets=tuple(dict.fromkeys(existing.targets + targets)) or tuple(prefixes),
            converse=spec.get_string("converse") or existing.converse,
            label=spec.get_string("label", existing.label),
        )
        meanings[name] = spec.get_choice("meaning", _RELATION_MEANINGS, meanings.get(name, "none"))
        if spec.get_boolean("depends"):
            dependency_relations.add(name)
        spec.reject_unknown_keys()

    reliance = configs[-1].get_strings("reliance")
    for name in reliance:
        if name not in relations:
            message = f"Unknown relation {name!r}. Declare it under `relations`."
            raise configs[-1].create_error(message + format_suggestion(name, relations), "reliance")

    kinds = {prefix: _build_kind(prefix, configs, prefixes, relations) for prefix in prefixes}
    rules = read_rules(configs[-1], is_native=True)
    journals = read_journals(configs[-1], is_native=True)
    for name, journal in journals.items():
        if any(f"{kind.directory}/".startswith(f"{journal.directory}/") for kind in kinds.values()):
            message = f"Invalid value {journal.directory!r}: it holds records. Use another one."
            raise configs[-1].create_error(message, "journals", name, "dir")
    for config in configs:
        config.reject_unknown_keys()

    def list_relations(meaning: str) -> tuple[str, ...]:
        return tuple(name for name in meanings if meanings[name] == meaning)

    return Schema(
        kinds,
        frozenset(reliance or dependency_relations),
        path=path,
        route_relations=list_relations("route"),
        objection_relations=list_relations("objection"),
        counterexample_relations=list_relations("counterexample"),
        relation_meanings=meanings,
        journals=journals,
        rules=rules,
    )


def _parse_targets(spec: ConfigTable, prefixes: Collection[str]) -> tuple[str, ...]:
    targets = tuple(target.upper() for target in spec.get_strings("to"))
    for target in targets:
        if target not in prefixes:
            message = f"Unknown kind {target}. Declare it under `kinds`."
            raise spec.create_error(message + format_suggestion(target, prefixes), "to")
    return targets


def _build_kind(
    prefix: str, configs: list[ConfigTable], prefixes: list[str], relations: dict[str, Field]
) -> Kind:
    fields = dict(relations)
    # A converse shared by two relations inverts the one that lists this kind earlier in `to`.
    inbound = [relation for relation in relations.values() if prefix in relation.targets]
    for relation in sorted(inbound, key=lambda relation: relation.targets.index(prefix)):
        if (name := relation.converse) and name not in fields:
            fields[name] = Field(
                name, many=True, targets=tuple(prefixes), converse=relation.name, backward=True
            )

    label, directory = prefix.capitalize(), prefix.lower()
    vocabulary: dict[str, Any] = {}
    meanings: dict[str, StatusMeaning] = {}
    allocate, title, axis, is_claim = Kind.allocate, "", "", None
    for config in configs:
        spec = config.get_table("kinds").get_table(prefix)
        if not re.fullmatch("[A-Z][A-Z0-9]{0,19}", prefix):
            raise spec.create_error(
                f"Invalid prefix {prefix!r}: expected capital letters and digits, such as CASE."
            )
        label, directory = spec.get_string("label", label), spec.get_string("folder", directory)
        if not re.fullmatch(r"\w[\w .-]*(/\w[\w .-]*)*", directory):
            raise spec.create_error(
                f"Invalid value {directory!r}: expected a directory inside {RECORDS_DIRECTORY}/, "
                "such as cases.",
                "folder",
            )
        vocabulary |= _read_vocabulary(spec, "statuses")
        for meaning in ("settled", "undecided", "neutral", "retired"):
            meanings |= dict.fromkeys(spec.get_strings(meaning), meaning)
        title, axis = spec.get_string("title", title), spec.get_string("axis", axis)
        if spec.get_value("claim") is not None:
            is_claim = spec.get_boolean("claim")
        allocate = spec.get_choice("allocate", ALLOCATION_MODES, allocate)
        for name, field_spec in (*config.iter_tables("fields"), *spec.iter_tables("fields")):
            fields[name] = _build_field(fields.get(name), name, field_spec, prefixes)
        if axis and axis not in fields:
            message = f"Unknown field {axis!r}. Declare it under `fields`."
            raise spec.create_error(message + format_suggestion(axis, fields), "axis")
        spec.reject_unknown_keys()

    statuses = tuple(vocabulary) or _DEFAULT_STATUSES
    status_field = Field("status", required=True, choices=statuses, terms=build_terms(vocabulary))
    fields.pop("status", None)
    fields = {"title": fields.pop("title"), "status": status_field, **fields}
    directory = str(PurePosixPath(RECORDS_DIRECTORY, directory))
    return Kind(
        prefix,
        label,
        directory,
        statuses[0],
        fields,
        classify_statuses(statuses, statuses[0], meanings, fallback="neutral"),
        allocate=allocate,
        title=title,
        axis=axis,
        declared_is_claim=is_claim,
    )


def _read_vocabulary(spec: ConfigTable, key: str) -> dict[str, Any]:
    """Return the terms at `key`: a list of values, or a mapping from each value to its label."""
    value = spec.get_value(key)
    return value if isinstance(value, dict) else dict.fromkeys(spec.get_strings(key))


def _build_field(
    existing: Field | None, name: str, spec: ConfigTable, prefixes: list[str]
) -> Field:
    """Return the field `name` with the settings in `spec` applied over those of `existing`."""
    if name == "status":
        raise spec.create_error("This field is reserved. List a kind's statuses under `statuses`.")
    old, vocabulary = existing or Field(name), _read_vocabulary(spec, "choices")
    new = replace(
        old,
        type=cast(FieldType, spec.get_choice("type", get_args(FieldType), old.type)),
        many=spec.get_boolean("many", default=old.many),
        required=spec.get_boolean("required", default=old.required),
        unique=spec.get_boolean("unique", default=old.unique),
        choices=tuple(dict.fromkeys((*old.choices, *vocabulary))),
        terms={**old.terms, **build_terms(vocabulary)},
        label=spec.get_string("label", old.label),
        required_when=spec.get_condition("required_when") or old.required_when,
        forbidden_when=spec.get_condition("forbidden_when") or old.forbidden_when,
        targets=_parse_targets(spec, prefixes) or old.targets,
    )
    if existing and name in _FIXED_TYPE_FIELDS and (new.type, new.many) != (old.type, old.many):
        raise spec.create_error("`type` and `many` cannot be changed for this field. Remove them.")
    spec.reject_unknown_keys()
    return new
