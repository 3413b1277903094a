"""The lock and its entries in memory, independent of any file format."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from predictive.checks.core.declaration import DEFAULT_SEED, Declaration
from predictive.checks.lockfile.terms import describe_declaration
from predictive.diagnostics import ParseError
from predictive.hashing import compute_digest
from predictive.stats.types import Estimate

if TYPE_CHECKING:
    from predictive.checks.core.results import CheckResult
    from predictive.records.catalog import Catalog

type Integrity = Literal["intact", "merged", "edited"]

FORMAT_VERSION = 2
LOCK_PATH = "checks/verdicts.lock"
ENTRY_DIRECTORY = "checks/verdicts"
SEED_TERM = "seed"


@dataclass(frozen=True)
class Revision:
    """A term whose value differs from the one with which the check was first accepted."""

    term: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class LockEntry:
    """What was accepted of one check.

    Attributes:
        path: The check's file.
        result: It has rounded estimates, and only a data check has series.
        wording_hashes: The `hash_wording` of each target.
        wording_version: The lock format whose definition of wording those hashes follow.
        integrity: "merged" if a merge of format 1 combined two runs; "edited" if the entry does
            not match its checksum.
    """

    path: str
    result: CheckResult
    wording_hashes: Mapping[str, str]
    wording_version: int = FORMAT_VERSION
    phenomenon: str = ""
    integrity: Integrity = "intact"
    revisions: tuple[Revision, ...] = ()

    @property
    def declaration(self) -> Declaration:
        assert self.result.declaration
        return self.result.declaration

    @property
    def terms(self) -> dict[str, str]:
        """The terms of the declaration, and the master seed with which it ran."""
        terms = describe_declaration(self.declaration, self.phenomenon)
        return terms | {SEED_TERM: str(self.result.seed)}

    def resolve_targets(self, catalog: Catalog) -> set[str]:
        """Return the accepted targets, by their present ids."""
        return {canonicalize_id(catalog, target) for target in self.wording_hashes}


@dataclass(frozen=True)
class Lock:
    """The master seed, and the entries by check name.

    Attributes:
        version: The format of `checks/verdicts.lock`; None if there is no such file.
        conflicts: The path and line of each unresolved merge conflict, by check name. Those
            checks have no entry.
        conflict_marker_line: The line of git's first conflict marker in `checks/verdicts.lock`.
    """

    seed: int = DEFAULT_SEED
    entries: Mapping[str, LockEntry] = field(default_factory=dict)
    version: int | None = None
    conflicts: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    conflict_marker_line: int | None = None


def canonicalize_id(catalog: Catalog, target: str) -> str:
    """Return the canonical id of `target`, or `target` if there is no such record or part."""
    return catalog.resolve_id(target) or target


def hash_json(value: Any) -> str:
    return compute_digest(json.dumps(value, sort_keys=True))[:16]


def count_significant_digits(estimate: Estimate) -> int:
    """Return 4, or the number of digits that distinguishes the ends of the interval."""
    width = estimate.interval.high - estimate.interval.low
    ratio = abs(estimate.estimate) / width if width > 0 else 0
    return min(17, math.ceil(math.log10(ratio)) + 2) if 100 < ratio < math.inf else 4


def create_damage_error(line: int, description: str) -> ParseError:
    remedy = "Restore the file from git, or delete it and run `predictive accept`."
    return ParseError(line, "lock-damaged", f"The lock is damaged. {description} {remedy}")
