"""Text output of records: one in detail, or several as a table."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from predictive.cli.console import print_output, print_verdict
from predictive.formatting import format_truncated_list
from predictive.queries.standing import StandingIndex
from predictive.records.schema.definitions import Field
from predictive.records.types import ensure_list, get_record_id

if TYPE_CHECKING:
    from predictive.checks.reports import CheckReport
    from predictive.queries.check_outcomes import CheckOutcome
    from predictive.queries.record_verdict import RecordVerdict
    from predictive.queries.verdicts import VerdictIndex
    from predictive.stats.types import Estimate

_MAX_JOURNAL_ENTRY_COUNT = 10
_MAX_RISK_COUNT = 10
_MAX_RISK_PATH_LENGTH = 8


def print_record_table(
    index: VerdictIndex, ids: Collection[str], excerpts: Mapping[str, str] | None = None
) -> None:
    """Print a row for each record or journal entry in `ids`, and then its entry in `excerpts`."""
    catalog, contested, rows = index.catalog, StandingIndex(index).contested, []
    titles, checked_ids, at_risk = catalog.get_titles(ids), index.checked_record_ids, index.at_risk
    claim_kinds = {prefix for prefix, kind in catalog.schema.kinds.items() if kind.is_claim}
    verdicts = index.get_verdicts(
        [
            name
            for name in titles.keys() & ids
            if name in checked_ids or name.rpartition("-")[0] in claim_kinds
        ]
    )
    for record_id in ids:
        if record_id not in titles:
            entry = catalog.journal_entries[record_id]
            rows.append((entry.journal, entry.created[:10], "", f"{entry.title}  [{entry.path}]"))
            continue
        (status, title), verdict = titles[record_id], verdicts.get(record_id) or ""
        qualifiers = _list_qualifiers(index.of(record_id)) if record_id in checked_ids else []
        if record_id in at_risk:
            qualifiers.append("at risk")
        if record_id in contested:
            qualifiers.append("contested")
        suffix = f"  [{'; '.join(qualifiers)}]" if qualifiers else ""
        rows.append((record_id, status, verdict, title + suffix))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    template = "".join(f"%-{width}s  " for width in widths[:3]) + "%s"
    lines = [template % row for row in rows]
    if excerpts:
        lines = [
            f"{line}\n    {' '.join(excerpts[name].split())}"
            for name, line in zip(ids, lines, strict=True)
        ]
    if lines:
        print_output("\n".join(lines))


def print_record(index: VerdictIndex, requested_id: str) -> None:
    """Print the record `requested_id`, or the record that contains that part."""
    record_id = get_record_id(index.catalog.require_id(requested_id))
    header, record_verdict = index.catalog.get_header(record_id), index.of(record_id)
    kind = index.catalog.schema.kinds[header.kind]
    status = _format_term(kind.fields["status"], header.status)
    print_output(f"{record_id}  {header.title}\n{status}, in {header.path}")
    fields = index.catalog.get_fields(record_id)
    for field in kind.facets:
        if terms := [
            _format_term(field, str(item)) for item in ensure_list(fields.get(field.name))
        ]:
            print_output(f"{field.name}: {', '.join(terms)}")
    if header.statement != header.title:
        print_output(f"\n{header.statement.strip()}")
    if record_verdict.verdict and (record_verdict.checks or kind.is_claim):
        print_output()
        details = "; ".join(_list_qualifiers(record_verdict)) or header.untestable or ""
        print_verdict(record_verdict.verdict, details)
    for part in record_verdict.parts:
        part_name = part.id.partition("#")[2]
        suffix = f" (Untestable: {part.untestable.strip()})" if part.untestable else ""
        suffix += f"  [{part.state.label}]" if part.state.labels else ""
        print_verdict(part.verdict, f"#{part_name}: {part.statement.strip()}{suffix}")
    for name in record_verdict.checks:
        print_output()
        _print_check_verdict(index.outcomes[name])
    for format_lines in (_format_risks, _format_standing, _format_relations, _format_backlinks):
        if text := "\n".join(format_lines(index, record_id)):
            print_output(f"\n{text}")


def _format_term(field: Field, value: str) -> str:
    label = field.get_choice_label(value)
    return value if label.casefold() == value.casefold() else f"{value} ({label})"


def print_check(check: CheckReport, outcome: CheckOutcome) -> None:
    """Print the verdict of `check`, followed by its estimates in each condition."""
    _print_check_verdict(outcome)
    print_output(f"    Tests {', '.join(check.declared_targets)}.")
    result = check.effective_result
    if result and result.main and result.declaration:
        declaration = result.declaration
        for name, estimate in result.measures.items():
            region = declaration.regions.get(name)
            role = "predicted" if name in declaration.predicts else "required"
            suffix = f"  ({role} {region})" if region else ""
            print_output(f"    {_format_estimate(name, estimate)}{suffix}")
        for index, control in enumerate(result.controls):
            print_output(f"    With {declaration.describe_control(index)}:")
            for name, estimate in control.measures.items():
                print_output(f"        {_format_estimate(name, estimate)}")
    for item in check.lock_entry.revisions if check.lock_entry else ():
        change = f"{item.before or '(none)'} -> {item.after or '(none)'}"
        print_output(f"    Changed since it was first accepted: {item.term}  {change}")


def _format_estimate(name: str, estimate: Estimate) -> str:
    """Format the measure `name`, with its statistic if that is a quantile or a table's cell."""
    label = name if estimate.statistic in ("mean", "estimate") else f"{name} ({estimate.statistic})"
    return f"{label}  {estimate}"


def _print_check_verdict(check: CheckOutcome) -> None:
    print_output(f"Check {check.name}, in {check.path}: {check.state}")
    print_output(f"    {check.reason if check.state.has_result else 'Run `predictive check`.'}")
    for reason in check.state.reasons:
        if reason != check.reason:
            print_output(f"    {reason}")


def _list_qualifiers(record_verdict: RecordVerdict) -> list[str]:
    if not record_verdict.checks:
        return []
    state = record_verdict.state.label
    return list(filter(None, [record_verdict.coverage, ", ".join(record_verdict.bases), state]))


def _format_risks(index: VerdictIndex, record_id: str) -> Iterator[str]:
    paths = index.find_risk_paths(record_id)
    for cause in list(paths)[:_MAX_RISK_COUNT]:
        path = paths[cause]
        if len(path) > _MAX_RISK_PATH_LENGTH:
            path = [*path[:3], "...", *path[-3:]]
        yield f"At risk: {' -> '.join(path)}, which is {index.get_failure_reason(cause)}"
    if len(paths) > _MAX_RISK_COUNT:
        yield f"At risk from {len(paths) - _MAX_RISK_COUNT} more, which --json lists."


def _format_standing(index: VerdictIndex, record_id: str) -> Iterator[str]:
    standing, catalog = StandingIndex(index), index.catalog
    if objection_ids := standing.find_objections(record_id):
        yield f"Contested by {format_truncated_list(objection_ids)}"
    if routes := [f"{route['id']} ({route['state']})" for route in standing.get_routes(record_id)]:
        yield f"Arguments: {format_truncated_list(routes)}"
    for premise_id, expiry_date in catalog.acknowledgements.get(record_id, {}).items():
        duration = f"until {expiry_date}" if expiry_date else "with no `until` date"
        status = catalog.get_header(premise_id).status
        yield f"Acknowledged premise: {premise_id}, which is {status}, {duration}"
    if record_id in catalog.retired_ids and (successor := catalog.find_live_successor(record_id)):
        yield f"Replaced by {successor}"


def _format_backlinks(index: VerdictIndex, record_id: str) -> Iterator[str]:
    source_ids = index.catalog.find_backlinks(record_id)
    entries = index.catalog.journal_entries
    if record_ids := [source_id for source_id in source_ids if source_id not in entries]:
        yield f"Mentioned in {format_truncated_list(record_ids)}"
    entry_ids = [source_id for source_id in source_ids if source_id in entries]
    for entry in map(entries.__getitem__, entry_ids[-_MAX_JOURNAL_ENTRY_COUNT:]):
        yield f"Mentioned in {entry.journal}, {entry.created[:10]}: {entry.title}  [{entry.path}]"
    if (omitted_count := len(entry_ids) - _MAX_JOURNAL_ENTRY_COUNT) > 0:
        yield f"Mentioned in {omitted_count:,} earlier journal entries, which --json lists."


def _format_relations(index: VerdictIndex, record_id: str) -> Iterator[str]:
    ids_by_relation: dict[str, set[str]] = {}
    for edge in index.catalog.get_edges(record_id):
        if get_record_id(edge.source) == record_id:
            relation, related_id = edge.relation, edge.target
        else:
            relation, related_id = edge.converse or f"{edge.relation} of", edge.source
        ids_by_relation.setdefault(relation, set()).add(related_id)
    for relation in sorted(ids_by_relation):
        yield f"{relation}: {format_truncated_list(sorted(ids_by_relation[relation]))}"
