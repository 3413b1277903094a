"""Compilation of patterns: parsing through a cache, and resolution of their names in a schema."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from predictive.filesystem import DERIVED_DIRECTORY_NAME, ensure_derived_directory, write_atomic
from predictive.formatting import format_suggestion
from predictive.hashing import hash_source_tree
from predictive.queries.patterns.syntax import Node, NodePath, Pattern, PatternError
from predictive.queries.record_verdict import AGGREGATE_VERDICTS
from predictive.records.schema.definitions import Kind, Schema

VERDICT_PROPERTY = "verdict"

_CACHE_NAME = "patterns.json"

type _ParseResults = dict[str, Pattern | str]  # by text, the syntax tree or the error message


def parse_patterns(root: Path, texts: Collection[str]) -> _ParseResults:
    """Parse `texts`. The parser is loaded only if the cache of the base at `root` lacks one."""
    version = hash_source_tree(["queries/patterns"])
    with suppress(OSError, msgspec.DecodeError):
        content = (root / DERIVED_DIRECTORY_NAME / _CACHE_NAME).read_bytes()
        cached_version, cached = msgspec.json.decode(content, type=tuple[str, _ParseResults])
        if cached_version == version and all(text in cached for text in texts):
            return cached
    from predictive.queries.patterns.parser import parse_pattern

    results: _ParseResults = {}
    for text in texts:
        try:
            results[text] = parse_pattern(text)
        except PatternError as error:
            results[text] = str(error)
    with suppress(OSError):  # the base may be read-only
        content = msgspec.json.encode((version, results))
        write_atomic(ensure_derived_directory(root) / _CACHE_NAME, content, durable=False)
    return results


def resolve_pattern(pattern: Pattern, schema: Schema) -> Pattern:
    """Return `pattern` with a kind on every node.

    Raise `PatternError` for a kind, field or value that `schema` lacks, because a misspelled rule
    would otherwise always pass.
    """
    kinds_by_variable: dict[str, str] = {}
    path = _resolve_path(pattern.path, schema, kinds_by_variable)
    exclusions = [
        _resolve_path(item, schema, dict(kinds_by_variable)) for item in pattern.exclusions
    ]
    return Pattern(path, exclusions)


def _resolve_path(path: NodePath, schema: Schema, kinds_by_variable: dict[str, str]) -> NodePath:
    nodes = [_resolve_node(node, schema, kinds_by_variable) for node in path.nodes]
    for index, step in enumerate(path.steps):
        owner = schema.kinds[nodes[index + step.is_reversed].kind or ""]
        relations = [field.name for field in owner.fields.values() if field.targets]
        for name in step.fields:
            if name not in relations:
                raise PatternError(
                    f"`{name}` is not a relation of a {owner.prefix}. Use one of its relations, or "
                    f"reverse the arrow.{format_suggestion(name, relations)}"
                )
    return NodePath(nodes, path.steps)


def _resolve_node(node: Node, schema: Schema, kinds_by_variable: dict[str, str]) -> Node:
    variable = node.variable or ""
    if not (prefix := node.kind or kinds_by_variable.get(variable)):
        raise PatternError(f"Node ({variable}) has no kind. Write it as ({variable}:KIND).")
    if prefix not in schema.kinds:
        raise PatternError(
            f"Unknown kind {prefix}: expected one of {', '.join(schema.kinds)}."
            f"{format_suggestion(prefix, schema.kinds)}"
        )
    if variable and (first_prefix := kinds_by_variable.setdefault(variable, prefix)) != prefix:
        raise PatternError(f"`{variable}` is both a {first_prefix} and a {prefix}. Rename one.")
    for name, values in node.properties:
        _validate_property(schema.kinds[prefix], name, values)
    return node._replace(kind=prefix)


def _validate_property(kind: Kind, name: str, values: list[str]) -> None:
    if field := kind.fields.get(name):
        choices = field.choices if field.closed else ()
    elif name == VERDICT_PROPERTY:
        choices = AGGREGATE_VERDICTS
    else:
        raise PatternError(
            f"`{name}` is not a field of a {kind.prefix}. Declare it, or use another."
            f"{format_suggestion(name, [*kind.fields, VERDICT_PROPERTY])}"
        )
    for value in values if choices else ():
        if value.casefold() not in map(str.casefold, choices):
            raise PatternError(
                f"The `{name}` of a {kind.prefix} is never {value!r}: expected one of "
                f"{', '.join(choices)}.{format_suggestion(value, choices)}"
            )
