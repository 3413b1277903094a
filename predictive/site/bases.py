"""The types of evidence that a reader must tell apart: simulations, observations and reruns."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

# The bases of each type, in display order. The style sheet has an icon for each type.
BASES_BY_EVIDENCE_TYPE = {
    "observation": ("data",),
    "simulation": ("construction", "derivation", "replication"),
    "study": ("study",),
}


class EvidenceType(NamedTuple):
    name: str
    detail: str  # the bases, if the type has several


def list_evidence_types(bases: Collection[str]) -> list[EvidenceType]:
    """Return the type of each of `bases`, without duplicates."""
    return [
        EvidenceType(name, ", ".join(used) if len(members) > 1 else "")
        for name, members in BASES_BY_EVIDENCE_TYPE.items()
        if (used := [basis for basis in members if basis in bases])
    ]


def format_bases(bases: Iterable[str]) -> str:
    """Return a label such as "observation · simulation (replication)"."""
    return " · ".join(
        f"{name} ({detail})" if detail else name for name, detail in list_evidence_types({*bases})
    )
