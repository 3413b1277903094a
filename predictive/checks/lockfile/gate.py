"""The gate: every way in which a check now differs from what was accepted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from predictive.checks.cache.fingerprints import Fingerprinter
from predictive.checks.core.declaration import CheckDefinition, Declaration
from predictive.checks.core.results import CheckResult
from predictive.checks.lockfile.entry import LOCK_PATH, Lock, LockEntry, canonicalize_id
from predictive.checks.lockfile.estimates import find_changed_estimates
from predictive.checks.lockfile.inputs import describe_base_changes
from predictive.checks.lockfile.storage import get_entry_path
from predictive.checks.lockfile.terms import (
    describe_declaration,
    diff_mappings,
    list_hashed_terms,
    map_declaration_ids,
)
from predictive.checks.lockfile.wording import find_reworded_targets, get_wording
from predictive.diagnostics import Problem
from predictive.errors import PredictiveError
from predictive.records.types import get_record_id

if TYPE_CHECKING:
    from predictive.records.catalog import Catalog

type GateFailureKind = Literal[
    "error",
    "no-target",
    "not-run",
    "new",
    "removed",
    "verdict",
    "wording",
    "targets",
    "declaration",
    "seed",
    "edited",
    "estimates",
]

_MAX_LISTED_ESTIMATE_COUNT = 4


@dataclass(frozen=True)
class GateFailure:
    """One reason for which the gate fails, and its location.

    Attributes:
        message: For the terminal. It may quote an exception.
        dependents: The records that depend, at any depth, on what changed.
        public_message: Replaces `message` in `summary`, if it is set.
    """

    check: str
    kind: GateFailureKind
    message: str
    path: str
    line: int
    dependents: tuple[str, ...] = ()
    public_message: str = field(default="", kw_only=True)

    @property
    def summary(self) -> str:
        """The message for pages, exports and CI reports."""
        return self.public_message or self.message

    @property
    def is_acceptable(self) -> bool:
        """Whether `accept` resolves it."""
        return self.kind not in ("error", "no-target", "not-run")

    def to_dict(self) -> dict[str, Any]:
        keys = ("check", "kind", "message", "path", "line")
        return {key: getattr(self, key) for key in keys} | {"dependents": list(self.dependents)}


@dataclass(frozen=True)
class Gate:
    """The comparison of one check with its entry in `lock`."""

    catalog: Catalog
    lock: Lock
    fingerprinter: Fingerprinter
    definition: CheckDefinition

    def find_failures(self, result: CheckResult | None) -> Iterator[GateFailure]:
        """Yield the failures, given the up-to-date `result` or None if there is none."""
        entry = self.lock.entries.get(self.definition.name)
        if result and result.verdict == "error":
            public_reason = result.to_public().reason
            yield self._create_failure("error", result.reason, public_message=public_reason)
        if result or entry:
            declaration = result.declaration if result else None
            for problem in find_missing_targets(self.catalog, self.definition, declaration):
                yield self._create_failure("no-target", problem.message)
        if entry is None:
            if result and result.verdict != "error":
                message = f"It is not in the lock yet; its verdict is {result.verdict}."
                yield self._create_failure("new", message)
            return
        changes = list(self._compare_results(entry, result))
        yield from changes
        yield from self._compare_targets(entry)
        # Any other change already explains different estimates.
        if result and not changes and result.seed == entry.result.seed:
            yield from self._compare_estimates(entry, result)

    def find_skip_failures(self, absent_data: Sequence[str]) -> Iterator[GateFailure]:
        """Yield a failure if a check that did not run has no entry with the present inputs."""
        name = self.definition.name
        if absent_data:
            cause = f"Its data is absent ({', '.join(absent_data)})"
            remedy = "Run `predictive fetch`, and then `predictive accept`."
        else:
            cause = "It runs only when named"
            remedy = f"Run `predictive accept {self.definition.function_name}`."
        if (entry := self.lock.entries.get(name)) is None:
            yield self._create_failure("not-run", f"{cause}, and it is not in the lock. {remedy}")
        elif changes := describe_base_changes(self.fingerprinter, entry, None):
            message = f"{cause}, and {changes} since it was accepted. {remedy}"
            yield self._create_failure("not-run", message)

    def _create_failure(self, kind: GateFailureKind, message: str, **fields: Any) -> GateFailure:
        definition = self.definition
        location: dict[str, Any] = {"path": definition.path, "line": definition.line}
        return GateFailure(definition.name, kind, message, **(location | fields))

    def _compare_results(
        self, entry: LockEntry, result: CheckResult | None
    ) -> Iterator[GateFailure]:
        if result and result.verdict not in ("error", entry.result.verdict):
            message = f"The verdict was {entry.result.verdict} and is now {result.verdict}."
            dependents = self._find_dependents(self.definition.targets)
            yield self._create_failure("verdict", message, dependents=dependents)
        declaration = result.declaration if result else None
        if declaration and (changes := self._describe_declaration_changes(entry, declaration)):
            yield self._create_failure("declaration", f"The declaration changed: {changes}.")
        if entry.result.seed != self.lock.seed:
            message = f"The master seed was {entry.result.seed} and is now {self.lock.seed}."
            yield self._create_failure("seed", message, path=LOCK_PATH, line=1)
        if entry.integrity == "edited":
            message = "Its entry in the lock was edited, and no longer matches its checksum."
            path = _locate_entry(self.lock, self.definition.name)
            yield self._create_failure("edited", message, path=path, line=1)

    def _describe_declaration_changes(self, entry: LockEntry, declaration: Declaration) -> str:
        if entry.phenomenon == self.definition.phenomenon and _is_identical(
            entry.declaration, declaration
        ):
            return ""
        changes = diff_mappings(
            describe_canonical_terms(self.catalog, entry.declaration, entry.phenomenon),
            describe_canonical_terms(self.catalog, declaration, self.definition.phenomenon),
        )
        if text := "; ".join(describe_change(*change) for change in changes):
            return text
        is_equal = list_hashed_terms(declaration) == list_hashed_terms(entry.declaration)
        return "" if is_equal else "a bound differs beyond its tenth digit"

    def _compare_targets(self, entry: LockEntry) -> Iterator[GateFailure]:
        catalog = self.catalog
        targets = sorted({canonicalize_id(catalog, target) for target in self.definition.targets})
        if (accepted_targets := sorted(entry.resolve_targets(catalog))) != targets:
            message = f"It tested {', '.join(accepted_targets)} and now tests {', '.join(targets)}."
            yield self._create_failure("targets", message)
        for target in find_reworded_targets(catalog, entry):
            if target in targets:
                header, summary = catalog.get_header(target), f"The wording of {target} changed."
                yield self._create_failure(
                    "wording",
                    f"{summary} It now reads {_quote_wording(get_wording(catalog, target))}.",
                    public_message=summary,
                    path=header.path,
                    line=next((part.line for part in header.parts if part.id == target), 1),
                    dependents=self._find_dependents([target]),
                )

    def _compare_estimates(self, entry: LockEntry, result: CheckResult) -> Iterator[GateFailure]:
        """Yield a failure if estimates changed and the base may be the cause. Drift passes."""
        if not (changes := list(find_changed_estimates(entry.result, result))):
            return
        if cause := describe_estimate_cause(self.fingerprinter, entry, result):
            listed = [str(change) for change in changes[:_MAX_LISTED_ESTIMATE_COUNT]]
            if len(changes) > len(listed):
                listed.append(f"and {len(changes) - len(listed)} more")
            message = f"The estimates changed: {', '.join(listed)} ({cause})."
            yield self._create_failure("estimates", message)

    def _find_dependents(self, targets: Sequence[str]) -> tuple[str, ...]:
        existing_ids = set(filter(None, map(self.catalog.resolve_id, targets)))
        changed_ids = existing_ids | set(map(get_record_id, existing_ids))
        return tuple(sorted(self.catalog.graph.find_at_risk(changed_ids)))


def describe_estimate_cause(
    fingerprinter: Fingerprinter, entry: LockEntry, result: CheckResult
) -> str:
    """Return what in the base may have changed the estimates of `entry`; "" if nothing can have."""
    changes = describe_base_changes(fingerprinter, entry, result)
    return changes or ("it has untracked inputs" if entry.result.run_info.untracked else "")


def describe_canonical_terms(
    catalog: Catalog, declaration: Declaration, phenomenon: str
) -> dict[str, str]:
    """Return the terms of `declaration`, with each id in its present spelling."""
    canonicalize = partial(canonicalize_id, catalog)
    return describe_declaration(
        map_declaration_ids(declaration, canonicalize), phenomenon and canonicalize(phenomenon)
    )


def create_removal_failure(lock: Lock, name: str) -> GateFailure:
    message = "It is in the lock, but no longer under checks/."
    return GateFailure(name, "removed", message, _locate_entry(lock, name), 1)


def find_missing_targets(
    catalog: Catalog, definition: CheckDefinition, declaration: Declaration | None = None
) -> Iterator[Problem]:
    """Yield a problem for each target, phenomenon or `matches` source that does not exist.

    The evaluated `declaration`, if there is one, also has the sources that are not literals.
    """
    regions = (
        (*declaration.predicts.values(), *declaration.requires.values()) if declaration else ()
    )
    sources = [*definition.sources, *(r.published.source for r in regions if r.published)]
    references = [("target", target) for target in definition.targets]
    references += [("phenomenon", definition.phenomenon)] if definition.phenomenon else []
    references += [("source", source) for source in dict.fromkeys(sources) if source]
    for role, record_id in references:
        try:
            catalog.require_id(record_id)
        except PredictiveError as error:
            message = f"The {role} of {definition.name} is missing. {error}"
            yield Problem(definition.path, definition.line, "error", "dangling-target", message)


def describe_change(label: str, before: str | None, after: str | None) -> str:
    if before is None:
        return f"{label} is new, {after}"
    return f"{label} was {before}, now {'removed' if after is None else after}"


def _is_identical(first: Declaration, second: Declaration) -> bool:
    """Return True if the declarations are equal, and their parameters' types too: 1 is not True."""
    texts = {repr((item.defaults, item.controls, item.limits)) for item in (first, second)}
    return first == second and len(texts) == 1


def _locate_entry(lock: Lock, name: str) -> str:
    return LOCK_PATH if lock.version == 1 else get_entry_path(name)


def _quote_wording(wording: dict[str, str]) -> str:
    texts = (wording.get(field_name) for field_name in ("part", "statement", "title"))
    quoted = ", under ".join(f'"{text}"' for text in dict.fromkeys(texts) if text)
    defeated_if = wording.get("defeated_if")
    return f'{quoted}, defeated if "{defeated_if}"' if defeated_if else quoted
