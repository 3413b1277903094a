"""The transitive dependents of a record or part."""

from typing import TypedDict

from predictive.queries.verdicts import VerdictIndex
from predictive.records.types import get_record_id


class Dependent(TypedDict):
    """A record that depends on the queried record or part.

    Attributes:
        path: The record's file.
        via: Its direct premise on the shortest path to the queried id.
        depth: The length of that path.
        exposed: False if it would not be at risk from the queried id: it has another argument, is
            retired, or acknowledges the premise.
    """

    id: str
    path: str
    title: str
    via: str
    depth: int
    status: str
    exposed: bool


def find_dependents(index: VerdictIndex, premise_id: str) -> list[Dependent]:
    """Return the records that depend on `premise_id` at any depth, nearest first."""
    catalog = index.catalog
    start_id = catalog.require_id(premise_id)
    # A failing part makes its record fail, and a failing record all of its parts.
    parts = catalog.get_header(start_id).parts if "#" not in start_id else ()
    failing_ids = {start_id, get_record_id(start_id), *(part.id for part in parts)}
    risk_graph = index.graph.build_risk_graph(index.failing_ids | failing_ids)
    exposed_ids = risk_graph.find_transitive_dependents(start_id)
    predecessors = catalog.graph.find_transitive_dependents(start_id).predecessors
    headers, depths = catalog.get_headers(predecessors), {start_id: 0}
    dependents = []
    for record_id, via in predecessors.items():
        header = headers[record_id]
        depth = depths[record_id] = depths[via] + 1
        dependents.append(
            Dependent(
                id=record_id,
                path=header.path,
                title=header.title,
                via=via,
                depth=depth,
                status=header.status,
                exposed=record_id in exposed_ids,
            )
        )
    return dependents
