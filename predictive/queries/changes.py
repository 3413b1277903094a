"""The result of `diff`, and its items."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from predictive.display import Displayable, Row
from predictive.formatting import format_truncated_list, pluralize

if TYPE_CHECKING:
    from predictive.checks.core.results import Verdict

type FileContents = Mapping[str, bytes | None]  # by path; None if the file did not exist


@dataclass(frozen=True)
class Change:
    """A changed value of the record, part or check `id`. None means absent."""

    id: str
    before: str | None
    after: str | None
    term: str = ""  # which term of a declaration, or which field of a wording


@dataclass(frozen=True)
class ChangedEstimate:
    """A changed point estimate of the check `id`.

    `control` is the control's number from 1, or 0 for the main run. `quoted_in` has record ids.
    """

    id: str
    measure: str
    control: int
    before: float
    after: float
    cause: str
    quoted_in: tuple[str, ...]


class AcceptedVerdict(NamedTuple):
    verdict: Verdict
    targets: list[str]


class CheckChanges(NamedTuple):
    """The verdicts in the lock at a commit, by check name, and the checks' changes since."""

    old_verdicts: dict[str, AcceptedVerdict]
    bounds: tuple[Change, ...] = ()
    estimates: tuple[ChangedEstimate, ...] = ()
    seed: Change | None = None


@dataclass(frozen=True)
class Risk:
    """A record at risk, and its nearest failing premise."""

    id: str
    cause: str


@dataclass(frozen=True)
class BaseDiff(Displayable):
    """The changes from `commit` to the working tree.

    Attributes:
        verdicts: The changed verdicts of records and parts.
        checks: The changed verdicts of checks.
        wordings: The changed titles, statements and `defeated_if`.
        bounds: The changed terms of checks' declarations.
        estimates: The changed point estimates, each with its cause.
        seed: The change to the master seed, if any.
        statuses: The changed statuses.
        added: The new records, with their titles.
        removed: The deleted records, with their titles.
        newly_at_risk: The records that were not at risk and now are.
        no_longer_at_risk: The ids of the records that were at risk and now are not.
        stale: The names of the checks that are now stale.
        unverified: The names of the checks that are now unverified.
        not_accepted: The names of the checks that are now not accepted.
    """

    commit: str
    verdicts: tuple[Change, ...]
    checks: tuple[Change, ...]
    wordings: tuple[Change, ...]
    bounds: tuple[Change, ...]
    estimates: tuple[ChangedEstimate, ...]
    seed: Change | None
    statuses: tuple[Change, ...]
    added: tuple[Change, ...]
    removed: tuple[Change, ...]
    newly_at_risk: tuple[Risk, ...]
    no_longer_at_risk: tuple[str, ...]
    stale: tuple[str, ...]
    unverified: tuple[str, ...]
    not_accepted: tuple[str, ...]

    def to_rows(self) -> list[Row]:
        """Return a row for each change.

        `change` names its list. The other keys are `id`, `term`, `before`, `after` and `cause`.
        """
        rows = [
            _create_row(name, item.id, item.term, item.before, item.after)
            for name in ("verdicts", "checks", "wordings", "bounds", "statuses", "added", "removed")
            for item in getattr(self, name)
        ]
        if seed := self.seed:
            rows.append(_create_row("seed", seed.id, "", seed.before, seed.after))
        for item in self.estimates:
            term = f"{item.measure} in control {item.control}" if item.control else item.measure
            rows.append(
                _create_row("estimates", item.id, term, item.before, item.after, item.cause)
            )
        rows += [
            _create_row("newly_at_risk", risk.id, cause=risk.cause) for risk in self.newly_at_risk
        ]
        return rows + [_create_row("no_longer_at_risk", name) for name in self.no_longer_at_risk]

    def get_heading(self) -> tuple[str, str]:
        return f"Since {self.commit[:7]}", pluralize(len(self.to_rows()), "change")

    def get_notes(self) -> list[str]:
        templates = (
            (self.stale, "Stale, so these verdicts may change: {}. Run `predictive check`."),
            (self.unverified, "Unverified here: {}."),
            (self.not_accepted, "Not accepted: {}."),
        )
        return [text.format(format_truncated_list(names)) for names, text in templates if names]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def _create_row(
    change: str,
    item_id: str,
    term: str = "",
    before: Any = None,
    after: Any = None,
    cause: str = "",
) -> Row:
    return {
        "change": change,
        "id": item_id,
        "term": term,
        "before": before,
        "after": after,
        "cause": cause,
    }
