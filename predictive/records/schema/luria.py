"""Translation of a Luria config, current (YAML) or legacy (TOML), into a `Schema`."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, cast, get_args

from predictive.records.root import DEVLOG_DIRECTORY
from predictive.records.schema.config_reader import ConfigTable
from predictive.records.schema.definitions import Field, GeneratedPage, Group, Kind, Remote, Schema
from predictive.records.schema.shared_settings import build_terms, read_journals, read_rules
from predictive.records.schema.statuses import StatusMeaning, classify_statuses

_DEFAULT_SCHEMES = {"ADR": {"dir": "record/decisions.d"}}
_DEFAULT_JOURNALS = {"devlog": {"dir": DEVLOG_DIRECTORY, "output": "docs/devlog"}}
# Without `reliance`, a practice depends on its evidence and on the practice that it extends.
_PRACTICE_DEPENDENCY_RELATIONS = ("source", "extends")
_GITHUB_URL_TEMPLATE = "https://github.com/{repo}/blob/{ref}/"
# These keys set labels and page layout, which no record can violate. They are ignored silently.
_PRESENTATION_KEYS = frozenset(("label", "blurb", "alert", "title", "output", "render", "cite"))


def load_luria_schema(root: Path, config_path: Path, *, builtin: Schema) -> Schema:
    """Translate the config at `config_path`. `builtin` supplies the fields that it omits."""
    config = ConfigTable.from_file(root, config_path.name)
    if "luria" in config.values:
        config = config.get_table("luria")
    if config.get_value("schemes") is None:
        config.values["schemes"] = _DEFAULT_SCHEMES
    if config.get_value("journals") is None and (root / DEVLOG_DIRECTORY).is_dir():
        config.values["journals"] = _DEFAULT_JOURNALS
    return _ConfigTranslator(root, config, builtin).build_schema()


class _ConfigTranslator:
    def __init__(self, root: Path, config: ConfigTable, builtin: Schema) -> None:
        self.root, self.config, self.builtin = root, config, builtin
        self.ignored_settings: list[str] = []
        self.has_sidecar_files = config.path.endswith(".toml")

    def build_schema(self) -> Schema:
        config = self.config
        config.get_value("vocabularies")  # a known key, even if no field uses it
        kinds = self.complete_kinds(
            {
                prefix: self.build_kind(prefix, spec)
                for prefix, spec in config.iter_tables("schemes")
            }
        )
        remotes = {
            prefix.upper(): _build_remote(prefix.upper(), spec)
            for prefix, spec in config.iter_tables("remotes")
        }
        return Schema(
            kinds,
            self.find_dependency_relations(kinds),
            remotes,
            path=config.path,
            relation_meanings=self.builtin.relation_meanings,
            route_relations=self.builtin.route_relations,
            objection_relations=self.builtin.objection_relations,
            counterexample_relations=self.builtin.counterexample_relations,
            journals=read_journals(config, is_native=False),
            generated_pages=self.list_generated_pages(),
            rules=read_rules(config, is_native=False),
            ignored_settings=tuple(
                dict.fromkeys(config.list_unknown_keys() + self.ignored_settings)
            ),
            has_sidecar_files=self.has_sidecar_files,
            kind_from_directory=True,
            pads_id_numbers=True,
            allows_space_in_ids=True,
            writes_number_field=True,
            repeats_title_in_heading=True,
            tracks_version_history=True,
            links_ids_in_prose=True,
            writes_part_references=False,
            reports_unknown_fields=False,
            only_active_is_citable=True,
            # A base that Luria accepts must have no errors in Predictive.
            strict_rule_severity="warning",
        )

    def find_dependency_relations(self, kinds: dict[str, Kind]) -> frozenset[str]:
        """Return the relations in `reliance`, and the built-in ones that it does not rule out."""
        if not (reliance := set(_extract_words(self.config.get_value("reliance")))):
            return self.builtin.dependency_relations
        fields = [field for kind in kinds.values() for field in kind.fields.values()]
        declared_names = {field.name for field in fields if not field.advisory}
        return (self.builtin.dependency_relations - declared_names) | {
            field.converse if field.backward and field.converse else field.name
            for field in fields
            if field.targets and field.name in reliance
        }

    def list_generated_pages(self) -> tuple[GeneratedPage, ...]:
        """Return the outputs of chains, views and patterns, each once."""
        pages: dict[str, GeneratedPage] = {}
        for section in map(self.config.get_table, ("chains", "views", "patterns")):
            for name, value in section.values.items():
                if isinstance(value, dict) and value.get("output"):
                    spec = section.get_table(name)
                    path = posixpath.normpath(spec.get_string("output"))
                    title = spec.get_string("title") or re.sub("[-_]", " ", name).capitalize()
                    pages.setdefault(path, GeneratedPage(name, title, path))
        return tuple(pages.values())

    def collect_ignored_settings(self, spec: ConfigTable, section: str) -> None:
        self.ignored_settings += [
            f"{section}.*.{key}"
            for key in spec.list_unknown_keys()
            if key not in _PRESENTATION_KEYS
        ]

    def build_kind(self, prefix: str, spec: ConfigTable) -> Kind:
        if not re.fullmatch(r"[A-Za-z]\w*(-\w+)*", prefix):
            raise spec.create_error(
                f"Invalid scheme prefix {prefix!r}: expected letters and digits, such as ADR."
            )
        if not spec.get_string("dir"):
            raise spec.create_error("Missing `dir`. Set it to the directory of these records.")
        directory = posixpath.normpath(spec.get_string("dir"))
        field_specs = dict(spec.iter_tables("fields"))
        self.add_legacy_field_specs(spec, directory, field_specs)

        fields = {"title": Field("title", required=True)}
        groups: list[Group] = []
        meanings: dict[str, StatusMeaning] = {
            spec.get_string("retires_on") or "Superseded": "retired"
        }
        for name, field_spec in field_specs.items():
            terms = self.load_vocabulary(field_spec, directory)
            fields[name] = _build_field(name, field_spec, terms)
            if name == "status":
                meanings |= _extract_status_meanings(field_spec, terms)
            for group_name, group_spec in field_spec.iter_tables("groups"):
                groups.append(_build_value_group(prefix, name, group_name, group_spec, terms))
            self.collect_ignored_settings(field_spec, "fields")
        for name, relation_spec in spec.iter_tables("references"):
            fields[name] = self.build_relation(name, relation_spec)
        for name in ("title", "status", *spec.get_strings("requires")):
            fields[name] = replace(fields.get(name, Field(name, "any")), required=True)
        for name in ("title", "status"):
            fields[name] = replace(fields[name], type="text", many=False)

        for name, group_spec in spec.iter_tables("field_groups"):
            members = group_spec.get_strings("fields")
            groups.append(Group(name, members, group_spec.get_string("require", "at-least-one")))
            for member in members if group_spec.get_boolean("unique") else ():
                fields[member] = replace(fields.get(member, Field(member, "any")), unique=True)

        builtin_kind = self.builtin.kinds.get(prefix)
        active_status = spec.get_string("active", "Active")
        is_practice = prefix == "SOTA" and not self.config.get_value("reliance")
        kind = Kind(
            prefix,
            label=builtin_kind.label if builtin_kind else spec.get_string("title") or prefix,
            directory=directory,
            active_status=active_status,
            fields=fields,
            # Only the active status is in force, so an unknown word is taken to mean given up.
            status_meanings=classify_statuses(
                fields["status"].choices, active_status, meanings, fallback="retired"
            ),
            groups=tuple(groups),
            alias_template=spec.get_string("alias") or None,
            successor_field=spec.get_string("successor") or Kind.successor_field,
            allocate=spec.get_choice("allocate", ("filing", "merge"), "filing"),
            title=spec.get_string("title"),
            axis=spec.get_string("axis"),
            dependency_relations=_PRACTICE_DEPENDENCY_RELATIONS if is_practice else (),
            # A rejected work is not worth reading, which does not make it false.
            harmless_statuses=("Rejected",) if prefix == "LIT" else (),
        )
        self.collect_ignored_settings(spec, "schemes")
        return kind

    def add_legacy_field_specs(
        self, spec: ConfigTable, directory: str, field_specs: dict[str, ConfigTable]
    ) -> None:
        """Add `status` and `tags` to `field_specs`, from a legacy config's sidecar files."""
        if not self.config.path.endswith(".toml"):
            return
        for name, vocabulary in (("status", "statuses"), ("tags", "tags")):
            field_spec = field_specs.setdefault(name, spec.get_table("fields").get_table(name))
            if (self.root / directory / f"{vocabulary}.yaml").exists():
                field_spec.values.setdefault("vocabulary", vocabulary)
        defaults = {"many": True, "closed": False, "groups": spec.get_value("tag_groups")}
        field_specs["tags"].values = defaults | field_specs["tags"].values

    def load_vocabulary(self, field_spec: ConfigTable, directory: str) -> dict[str, Any]:
        """Return the terms for `field_spec`, from the config or a sidecar file in `directory`."""
        if not (name := field_spec.get_string("vocabulary")):
            return {}
        sidecar_path = f"{directory}/{name}.yaml"
        vocabularies = self.config.get_table("vocabularies")
        if name in vocabularies.values:
            table = vocabularies.get_table(name)
        elif (self.root / sidecar_path).exists():
            table = ConfigTable.from_file(self.root, sidecar_path)
            self.has_sidecar_files = True
        else:
            message = f"Unknown vocabulary {name!r}. Declare it under `vocabularies`."
            raise field_spec.create_error(message, "vocabulary")
        terms = table.values.get("terms")
        return terms if isinstance(terms, dict) else table.values

    def build_relation(self, name: str, spec: ConfigTable) -> Field:
        # `derived` only changes the default of `required`: a relation may be written on either end.
        relation = replace(
            _build_field(name, spec, {}),
            type="text",
            required=spec.get_boolean("required", default=not spec.get_boolean("derived")),
            targets=tuple(prefix.upper() for prefix in spec.get_strings("scheme")),
            converse=spec.get_string("converse") or None,
        )
        self.collect_ignored_settings(spec, "references")
        return relation

    def complete_kinds(self, kinds: dict[str, Kind]) -> dict[str, Kind]:
        """Orient the relations of `kinds`, and add undeclared converses and built-in fields."""
        common_fields = self.builtin.kinds["CLAIM"].fields.values()
        backward_names = {
            field.converse
            for field in common_fields
            if not field.backward and field.converse != field.name
        }
        forward_names = {
            field.name for field in common_fields if field.targets and not field.backward
        }
        fields = {prefix: dict(kind.fields) for prefix, kind in kinds.items()}
        for prefix, kind in kinds.items():
            for name, field in kind.fields.items():
                if not (converse := field.converse):
                    continue
                if name not in forward_names and (
                    name in backward_names or converse in forward_names or name.endswith("_by")
                ):
                    field = fields[prefix][name] = replace(field, backward=converse != name)
                else:
                    forward_names.add(name)
                converse_field = Field(
                    converse,
                    "any",
                    many=True,
                    targets=tuple(kinds),
                    converse=name,
                    backward=not field.backward and converse != name,
                    advisory=True,
                )
                for target in set(field.targets) & set(kinds):
                    fields[target].setdefault(converse, converse_field)
        for prefix in kinds:
            builtin_kind = self.builtin.kinds.get(prefix, self.builtin.kinds["THEORY"])
            for name, field in builtin_kind.fields.items():
                advisory_field = replace(field, required=False, choices=(), advisory=True)
                if field.targets:
                    advisory_field = replace(advisory_field, type="any", targets=tuple(kinds))
                fields[prefix].setdefault(name, advisory_field)
        return {prefix: replace(kind, fields=fields[prefix]) for prefix, kind in kinds.items()}


def _extract_status_meanings(spec: ConfigTable, terms: dict[str, Any]) -> dict[str, StatusMeaning]:
    """Return the `meaning` that the status `terms` declare. Luria itself ignores that key."""
    meanings = {}
    options = [option for option in get_args(StatusMeaning) if option != "active"]
    for status, metadata in terms.items():
        if isinstance(metadata, dict) and (meaning := metadata.get("meaning")):
            if meaning not in options:
                message = f"Invalid `meaning` of {status}: expected one of {', '.join(options)}."
                raise spec.create_error(message, "vocabulary")
            meanings[status] = cast(StatusMeaning, meaning)
    return meanings


def _build_field(name: str, spec: ConfigTable, terms: dict[str, Any]) -> Field:
    return Field(
        name,
        "text" if terms else "any",
        many=spec.get_boolean("many"),
        required=spec.get_boolean("required"),
        choices=tuple(terms),
        terms=build_terms(terms),
        label=spec.get_string("label"),
        closed=spec.get_boolean("closed", default=True),
        default=spec.get_value("default"),
        required_when=spec.get_condition("required_when"),
        forbidden_when=spec.get_condition("forbidden_when"),
        unique=spec.get_boolean("unique"),
        derive=spec.get_string("derive") or None,
        derive_from=spec.get_string("from") or None,
    )


def _build_value_group(
    prefix: str, field_name: str, name: str, spec: ConfigTable, terms: dict[str, Any]
) -> Group:
    members = spec.get_strings("tags") or tuple(
        term
        for term, metadata in terms.items()
        if isinstance(metadata, dict) and prefix in _extract_words(metadata.get("primary_for"))
    )
    return Group(
        name, members, spec.get_string("require"), field_name, spec.get_strings("excluded_by")
    )


def _build_remote(prefix: str, spec: ConfigTable) -> Remote:
    if uid_pattern := spec.get_string("uid"):
        try:
            re.compile(f"-(?:{uid_pattern})")
        except re.PatternError as error:
            raise spec.create_error(f"Invalid regular expression: {error}.", "uid") from None
    repository_url = _GITHUB_URL_TEMPLATE.format(
        repo=spec.get_string("repo"), ref=spec.get_string("ref", "main")
    )

    def build_url_template(table: ConfigTable, kind: str, default_directory: str = "") -> str:
        if template := table.get_string("url") or table.get_table("uris").get_string("read"):
            for name in ("repo", "ref", "dir"):
                value = table.get_string(name) or spec.get_string(name, "main")
                template = template.replace(f"{{{name}}}", value)
            return template
        if uid_pattern or not spec.get_string("repo"):
            return ""
        if document := table.get_string("document"):
            anchor = table.get_string("anchor") or kind.lower() + "-{number}"
            return f"{repository_url}{document}#{anchor}"
        directory = table.get_string("dir", default_directory)
        return f"{repository_url}{directory}/{{filename}}" if directory else ""

    url_templates = {
        kind.upper(): build_url_template(table, kind) for kind, table in spec.iter_tables("schemes")
    }
    url_templates[""] = build_url_template(spec, "", _DEFAULT_SCHEMES["ADR"]["dir"])
    return Remote(prefix, uid_pattern or None, spec.get_string("delim", "-"), url_templates)


def _extract_words(value: Any) -> Iterator[str]:
    """Yield every word in the keys and strings of a nested `value`."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _extract_words(item)
    elif isinstance(value, str):
        yield from re.findall(r"\w+", value)
