"""The data types of a schema: kinds, fields, statuses and relations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import Formatter
from typing import Any, Literal, NamedTuple

from predictive.diagnostics import Severity
from predictive.hashing import compute_digest
from predictive.records.schema.statuses import StatusMeaning

# Not a `type` statement, because `get_args` reads it.
FieldType = Literal["text", "integer", "number", "boolean", "date", "person", "parts", "any"]
ALLOCATION_MODES = ("branch", "filing", "merge")
type Condition = Mapping[str, tuple[str, ...]]  # true if every field has one of its listed values

TEMPORARY_SUFFIX_PATTERN = r"tmp[a-z0-9]{5}"
PART_NAME_PATTERN = r"[^\W_](?:[\w-]*[^\W_])?"

# The prefixes that conventionally name something other than an assertion.
_NON_CLAIM_PREFIXES = re.compile(
    "ADR|ARG|CASE|DISTINCTION|DP|LEAD|LIT|NOTE|POSTMORTEM|QUESTION|RETRO|SOP|SYNTHESIS|TERM|WORK"
)


class Term(NamedTuple):
    """The display name and description of one value of a vocabulary."""

    label: str
    blurb: str


@dataclass(frozen=True)
class Field:
    """One key of the front matter. If it has `targets`, it is a relation to other records."""

    name: str
    type: FieldType = "text"
    many: bool = False
    required: bool = False
    choices: tuple[str, ...] = ()
    closed: bool = True  # whether `choices` are the only values allowed
    default: Any = None
    required_when: Condition = field(default_factory=dict)
    forbidden_when: Condition = field(default_factory=dict)
    targets: tuple[str, ...] = ()  # prefixes of kinds or remotes
    converse: str | None = None
    backward: bool = False  # this is the converse of the relation's forward direction
    advisory: bool = False  # not declared in the Luria config, so its problems are only warnings
    unique: bool = False  # no two records of the kind share a value
    derive: str | None = None  # a format string over fields; a derived field must not be written
    derive_from: str | None = None  # the relation whose target supplies the fields for `derive`
    label: str = ""  # the declared heading
    terms: Mapping[str, Term] = field(default_factory=dict)  # by choice, where declared

    def get_choice_label(self, value: str) -> str:
        """Return the declared label of the choice `value`, or `value` if it has none."""
        return self.terms[value].label if value in self.terms else value


@dataclass(frozen=True)
class Group:
    """A cardinality constraint on a set of fields, or on a set of values of one field."""

    name: str
    members: tuple[str, ...]
    require: str | None = None  # "at-least-one", "exactly-one" or "at-most-one"
    values_of: str | None = None  # if set, `members` are values of this field, not field names
    excluded_by: tuple[str, ...] = ()  # values that are incompatible with every member


@dataclass(frozen=True)
class Kind:
    """One kind of record, identified by the prefix of its ids."""

    prefix: str
    label: str
    directory: str  # relative to the root
    active_status: str
    fields: Mapping[str, Field]
    status_meanings: Mapping[str, StatusMeaning]
    groups: tuple[Group, ...] = ()
    alias_template: str | None = None  # a format string that generates an alias of the id
    successor_field: str = "superseded_by"  # the relation to a retired record's replacement
    # "merge" always gives a new record a temporary id, "filing" the next number, and "branch" a
    # temporary id only off the default branch.
    allocate: str = "branch"
    title: str = ""  # the declared plural name
    axis: str = ""  # the field by which the kind is browsed
    declared_is_claim: bool | None = None
    dependency_relations: tuple[str, ...] = ()  # in addition to those of the schema
    harmless_statuses: tuple[str, ...] = ()  # retired, without putting dependents at risk

    def list_statuses(self, *meanings: StatusMeaning) -> tuple[str, ...]:
        """Return the statuses that have one of `meanings`."""
        return tuple(name for name, meaning in self.status_meanings.items() if meaning in meanings)

    @cached_property
    def retired_statuses(self) -> tuple[str, ...]:
        return self.list_statuses("retired")

    @cached_property
    def is_claim(self) -> bool:
        """True if records of this kind assert something, and are promoted once it is accepted."""
        if self.declared_is_claim is not None:
            return self.declared_is_claim
        if self.prefix in ("CLAIM", "THEORY", "SOTA"):
            return True
        has_undecided_status = bool(self.list_statuses("undecided"))
        return has_undecided_status and not _NON_CLAIM_PREFIXES.fullmatch(self.prefix)

    @cached_property
    def facets(self) -> list[Field]:
        """The fields with a vocabulary, except `status`."""
        return [field for field in self.fields.values() if field.choices and field.name != "status"]

    @property
    def template_path(self) -> str:
        """The path, relative to the root, of the optional template of a new record."""
        return f"{self.directory}/_template.md"

    @property
    def statuses(self) -> tuple[str, ...]:
        return self.fields["status"].choices


@dataclass(frozen=True)
class Remote:
    """An external collection whose ids records may cite. It is never contacted."""

    prefix: str
    uid_pattern: str | None = None  # a regex for its ids, if they are not PREFIX-number
    delimiter: str = "-"
    url_templates: Mapping[str, str] = field(default_factory=dict)  # by kind; "" is the default

    @cached_property
    def suffix_pattern(self) -> str:
        """The regex for the text after the prefix."""
        default = rf"[A-Z]{{2,}}-(?:[0-9]{{1,9}}|{TEMPORARY_SUFFIX_PATTERN})\b"
        return rf"[-{re.escape(self.delimiter)}](?:{self.uid_pattern or default})"

    def build_url(self, uid: str) -> str | None:
        """Return the HTTP(S) URL of `uid`, an id without the remote's prefix, or None."""
        default_template = self.url_templates.get("", "")
        if self.uid_pattern:
            groups = match.groups("") if (match := re.fullmatch(self.uid_pattern, uid)) else ()
            values = {"uid": uid, "prefix": self.prefix}
            url = format_template(default_template, values, uid, *groups)
        else:
            kind, _, suffix = uid.partition("-")
            number = int(suffix) if suffix.isdecimal() else suffix
            padded_id = f"{kind}-{number:03}"
            url = format_template(
                self.url_templates.get(kind) or default_template,
                {
                    "code": padded_id,
                    "filename": f"{padded_id}.md",
                    "number": number,
                    "prefix": kind,
                },
            )
        return url if isinstance(url, str) and url.startswith(("https://", "http://")) else None


class Journal(NamedTuple):
    """A directory of dated entries, which cite records but have no id or status."""

    name: str
    directory: str  # relative to the root
    title: str
    blurb: str = ""
    output: str = ""  # the directory to which the links in the entries are relative
    granularity: str = "month"


class GeneratedPage(NamedTuple):
    """A committed Markdown page that another tool generates from the records."""

    name: str
    title: str
    path: str  # relative to the root; the file may not exist


class PatternRule(NamedTuple):
    """A graph pattern as written. If `is_reported`, each match is a problem of the rule `name`."""

    name: str
    text: str
    blurb: str
    line: int  # in the schema file
    is_reported: bool


@dataclass(frozen=True)
class Rules:
    """The settings of validation and of the worklist. They do not affect how a file is parsed."""

    patterns: tuple[PatternRule, ...] = ()
    # By rule, the number of warnings above which they are errors.
    baselines: Mapping[str, int] = field(default_factory=dict)
    muted: tuple[str, ...] = ()
    stale_days: int = 90  # an undecided record that is older is overdue
    load_bearing: int | None = None  # the dependent count from which an undecided record is named


@dataclass(frozen=True)
class Schema:
    """The kinds, relations and conventions of a base's records."""

    kinds: Mapping[str, Kind]
    dependency_relations: frozenset[str]  # relations by which a record depends on their target
    remotes: Mapping[str, Remote] = field(default_factory=dict)
    path: str | None = None  # the schema or config file, relative to the root
    has_sidecar_files: bool = False  # it also depends on vocabulary files beside the records
    ignored_settings: tuple[str, ...] = ()  # settings in that file that have no effect
    # Each source of such a relation is one of the alternative arguments for its target.
    route_relations: tuple[str, ...] = ()
    objection_relations: tuple[str, ...] = ()  # a source that is active or proposed contests
    counterexample_relations: tuple[str, ...] = ()  # a source that is active or supported contests
    relation_meanings: Mapping[str, str] = field(default_factory=dict)  # as declared, by relation
    journals: Mapping[str, Journal] = field(default_factory=dict)
    generated_pages: tuple[GeneratedPage, ...] = ()
    rules: Rules = field(default_factory=Rules)

    # Conventions. The defaults are those of a native base; `luria.py` overrides each of them.
    kind_from_directory: bool = False  # records are the direct children of `Kind.directory`
    pads_id_numbers: bool = False  # ids have at least three digits, whatever the file name has
    allows_space_in_ids: bool = False  # "CLAIM 12" in prose is a mention
    writes_number_field: bool = False  # a numbered record repeats its number in `number`
    repeats_title_in_heading: bool = False  # the body starts with "# ID: title"
    tracks_version_history: bool = False  # the last entry of `history` matches `version`
    links_ids_in_prose: bool = False  # ids in generated prose are written as Markdown links
    writes_part_references: bool = True  # generated relations may point to `ID#part`
    reports_unknown_fields: bool = True  # warn of a key that is probably a misspelled field
    only_active_is_citable: bool = False  # if False, every status but the retired ones is citable
    # The severity of rules that Luria lacks: cycles, keys that differ only in case or separators,
    # duplicate or empty parts, and dangling relations in the body.
    strict_rule_severity: Severity = "error"

    @cached_property
    def parsing_digest(self) -> str:
        """A digest of the settings that affect how a file is parsed."""
        # The iteration order of a set, and so its repr, differs between processes.
        rest = replace(self, dependency_relations=frozenset(), rules=Rules(), ignored_settings=())
        return compute_digest(repr((rest, sorted(self.dependency_relations))))

    @cached_property
    def id_pattern(self) -> re.Pattern[str]:
        """The regex for a local, temporary, alias or remote id in prose, with optional `#part`."""
        separator = "[- ]" if self.allows_space_in_ids else "-"
        number = rf"{separator}[0-9]{{1,9}}\b|-{TEMPORARY_SUFFIX_PATTERN}\b"
        alias = r"|-[^\W\d]\w*(?:[-.]\w+)*"
        suffixes = {remote.prefix: remote.suffix_pattern for remote in self.remotes.values()}
        for kind in self.kinds.values():
            alternatives = number + alias if kind.alias_template else number
            suffixes[kind.prefix] = rf"(?:{alternatives})(?:#{PART_NAME_PATTERN})?"
        # Each branch starts with a literal, which lets the regex engine skip other text quickly.
        return re.compile(
            "|".join(
                rf"{re.escape(prefix)}(?<![\w-]{re.escape(prefix)}){suffixes[prefix]}"
                for prefix in sorted(suffixes, key=len, reverse=True)
            )
            or "(?!)"
        )

    def find_journal(self, path: str) -> Journal | None:
        """Return the journal whose directory contains `path`, which is relative to the root."""
        for journal in self.journals.values():
            if path.startswith(f"{journal.directory}/"):
                return journal
        return None

    def find_remote(self, record_id: str) -> Remote | None:
        """Return the remote of `record_id`, if any. A remote id never resolves locally."""
        for remote in self.remotes.values():
            if record_id.startswith(remote.prefix) and re.fullmatch(
                remote.suffix_pattern, record_id[len(remote.prefix) :]
            ):
                return remote
        return None

    def build_remote_url(self, record_id: str) -> str | None:
        """Return the URL of the remote `record_id`, or None if its remote has no URL template."""
        remote = self.find_remote(record_id)
        return remote.build_url(record_id[len(remote.prefix) + 1 :]) if remote else None


def format_template(template: str, values: Mapping[str, Any], *positional: str) -> Any:
    """Format `template` with `values` and `positional`, or return None if a value is missing.

    A template that is only `{name}` returns the value without converting it to a string.
    """
    formatter = Formatter()
    try:
        segments = list(formatter.parse(template))
        if any("." in (name or "") or len(spec or "") > 3 for _, name, spec, _ in segments):
            return None  # disallow attribute access and excessive padding widths
        if len(segments) == 1 and not segments[0][0] and not segments[0][2]:
            return formatter.get_field(segments[0][1] or "", positional, values)[0]
        return formatter.vformat(template, positional, values).strip()
    except LookupError, TypeError, ValueError:
        return None
