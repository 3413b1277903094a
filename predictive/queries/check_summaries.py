"""The look-up of checks by name, and their JSON form, for `show`."""

from typing import TYPE_CHECKING, Any

from predictive.errors import PredictiveError
from predictive.formatting import format_suggestion
from predictive.queries.verdicts import VerdictIndex

# `show` imports this module for a record too, so the checks' modules are imported on demand.
if TYPE_CHECKING:
    from predictive.checks.reports import CheckReport


def find_named_checks(index: VerdictIndex, name: str) -> list[CheckReport]:
    """Return the check `name`, or each rival of the function `name`; none if `name` is an id.

    Raises `PredictiveError` if `name` is neither, but is similar to the name of a check.
    """
    if index.catalog.resolve_id(name):
        return []
    from predictive.checks.core.declaration import get_function_name

    names = [key for key in index.check_names if name in (key, get_function_name(key))]
    function_names = set(map(get_function_name, index.check_names))
    if not names and (suggestion := format_suggestion(name, sorted(function_names), cutoff=80)):
        raise PredictiveError(f"There is no record or check {name}.{suggestion}")
    return index.get_check_reports(names)


def summarize_named_checks(name: str, reports: list[CheckReport]) -> dict[str, Any]:
    """Return the JSON form of the check `name`, or of the function `name` with its `rivals`."""
    summaries = list(map(_summarize_check, reports))
    return summaries[0] if summaries[0]["name"] == name else {"name": name, "rivals": summaries}


def _summarize_check(report: CheckReport) -> dict[str, Any]:
    from predictive.checks.core.results import to_json
    from predictive.checks.lockfile.terms import describe_declaration

    result = report.effective_result
    declaration = result and result.declaration
    phenomenon = report.definition.phenomenon
    return report.to_dict() | {
        "estimates": to_json(report.estimates),
        "controls": [
            {"params": control.params, "measures": to_json(control.measures)}
            for control in (result.controls if result else ())
        ],
        "declaration": describe_declaration(declaration, phenomenon) if declaration else {},
        "sample_size": result.sample_size if result else 0,
        "packages": result.packages if result else {},
        "revisions": to_json(report.lock_entry.revisions if report.lock_entry else ()),
    }
