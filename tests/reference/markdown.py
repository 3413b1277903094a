"""Markdown for the functions and classes that griffe has parsed.

Signatures are inline code without annotations, because highlighting hundreds of fenced blocks would
slow every build of the site.
"""

import inspect
import re
from annotationlib import Format

import griffe

_PARSER_OPTIONS = {"warnings": False, "returns_multiple_items": False, "returns_named_value": False}
_CODE_OR_PIPE = re.compile(r"(`[^`]+`)|\|")


class MarkdownRenderer:
    """A renderer of one page.

    Args:
        anchors: The anchor of each object on the page, by its canonical path.
        internal_names: The space-separated members and parameters to omit, by their class's name.
    """

    def __init__(self, anchors, internal_names):
        self._anchors, self._internal_names = anchors, internal_names

    def render_object(self, item, *, is_constructed):
        """Yield the blocks of `item`.

        A class shows its signature if `is_constructed`, and otherwise the type of each attribute.
        """
        anchor = self._anchors[item.canonical_path]
        yield f"### {item.name} {{#{anchor}}}"
        if item.is_attribute or item.is_type_alias:
            yield f"`{item.name} = {item.value}`"
        elif item.is_function or (is_constructed and item.parameters):
            yield self._format_signature(item, item.name)
        yield from self.render_docstring(item, has_types=not is_constructed)
        for member in self._list_members(item):
            if member.is_function and member.docstring:
                yield f"#### {member.name} {{#{anchor}.{member.name}}}"
                yield self._format_signature(member, f"{item.name}.{member.name}")
                yield from self.render_docstring(member)

    def render_docstring(self, item, *, has_types=False):
        """Yield a block for each section of the docstring of `item`, and for its attributes."""
        sections = item.docstring.parse("google", **_PARSER_OPTIONS) if item.docstring else []
        meanings, described_names = {}, set()
        for section in sections:
            if meanings:  # a further section follows these attributes
                yield self._format_attributes(item, meanings, has_types=has_types)
                meanings = {}
            match section.kind.value:
                case "text":
                    yield section.value
                case "parameters":
                    rows = [(f"`{entry.name}`", entry.description) for entry in section.value]
                    yield _format_table(("Parameter", "Meaning"), rows)
                case "attributes":
                    meanings = {
                        name: entry.description
                        for entry in section.value
                        for name in _split_names(entry)
                    }
                    described_names |= meanings.keys()
                case "raises":
                    for entry in section.value:
                        yield f"Raises `{entry.annotation}`: {entry.description}"
                case kind:
                    raise ValueError(f"{item.path} has an unsupported docstring section: {kind}.")
        for member in self._list_members(item):
            is_pending = member.is_attribute and member.name not in described_names
            if is_pending and (member.docstring or has_types):
                meanings[member.name] = member.docstring.value if member.docstring else ""
        if has_types:  # in the order of definition, followed by the inherited ones
            names = item.members | item.all_members
            meanings = {name: meanings[name] for name in names if name in meanings}
        yield self._format_attributes(item, meanings, has_types=has_types)

    def _is_public(self, item, name):
        internal_names = self._internal_names.get(item.name, "").split()
        return not name.startswith("_") and name not in internal_names

    def _list_members(self, item):
        """Return the public members of a class, with those inherited within its own module."""
        return [
            member
            for name, member in (item.all_members if item.is_class else {}).items()
            if self._is_public(item, name) and member.filepath == item.filepath
        ]

    def _format_attributes(self, item, meanings, *, has_types):
        columns = {"Attribute": [], "Type": [], "Meaning": []}
        for name, meaning in meanings.items():
            if self._is_public(item, name):
                columns["Attribute"].append(f"`{name}`")
                columns["Type"].append(
                    self._format_type(item[name].annotation) if has_types else ""
                )
                columns["Meaning"].append(meaning)
        if item.is_class and "TypedDict" in map(str, item.bases):
            columns = {"Key": columns.pop("Attribute")} | columns
        columns = {heading: cells for heading, cells in columns.items() if any(cells)}
        return _format_table(columns, list(zip(*columns.values(), strict=True)))

    def _format_signature(self, item, name):
        """Return the signature of the imported `item`, which has the values of its defaults."""
        function = griffe.dynamic_import(item.canonical_path)
        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
        parameters = [
            parameter.replace(annotation=parameter.empty)
            for parameter in signature.parameters.values()
            if parameter.name != "self" and self._is_public(item, parameter.name)
        ]
        text = f"`{name}{inspect.Signature(parameters)}`"
        # Neither None nor a type variable, as a decorator's result has, tells a reader anything.
        if not item.is_function or str(item.returns) == "None" or item.type_parameters:
            return text
        return f"{text} → {self._format_type(item.returns)}"

    def _format_type(self, annotation):
        """Return `annotation` as text, in which each class on the page is a link."""
        parts = annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ()
        return "".join(
            f"[{part}](#{anchor})"
            if (anchor := self._anchors.get(getattr(part, "canonical_path", "")))
            else str(part).replace("[", "\\[").replace("]", "\\]")
            for part in parts
        ).removeprefix("builtins.")


def _split_names(entry):
    """Return the names of an entry such as `low, high`, which griffe reads as a name and a type."""
    text = f"{entry.name} {entry.annotation}" if entry.name.endswith(",") else entry.name
    return re.findall(r"\w+", text)


def _format_table(headings, rows):
    lines = [f"| {' | '.join(map(_escape_cell, row))} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]]) if rows else ""


def _escape_cell(text):
    return _CODE_OR_PIPE.sub(lambda match: match[1] or "\\|", " ".join(text.split()))
