"""A base on bridges, with every role of the argument map, a hub, a chain and a cycle."""

HUB_DEPENDENT_COUNT = 510
CHAIN_LENGTH = 160

SCHEMA = """\
relations:
  doubts: {converse: doubted_by, meaning: objection, label: Casts doubt on}
  echoes: {converse: echoed_by, meaning: support}
  needs: {converse: needed_by, depends: true}
  illustrates: {meaning: none}
"""
CHECKS_SOURCE = """\
from predictive import above, check


@check("THEORY-1#load", predicts={"margin": above(1)}, control={"cables": 0}, exact=True)
def bears_load(run, cables=4):
    return {"margin": cables}


@check("THEORY-1#wind", predicts={"margin": above(9)}, control={"cables": 0}, exact=True)
def bears_wind(run, cables=4):
    return {"margin": cables}
"""


def write_argument(base):
    base.write("records/schema.yml", SCHEMA)
    base.write("checks/bridge.py", CHECKS_SOURCE)
    base.write_record("LIT-1", title="On cables")
    parts = {"load": "It bears traffic.", "wind": "It bears a gale."}
    base.write_record("THEORY-1", title="Cables hold the deck", parts=parts, source=["LIT-1"])
    base.write_record(
        "CLAIM-1",
        title="The bridge is safe",
        statement="The bridge is *safe* at $v < 30$. <!-- a private remark -->",
        rests_on=["THEORY-1#wind"],
        needs=["CLAIM-2"],
    )
    base.write_record("CLAIM-2", title="Steel is sound <img src=x onerror=alert(1)>")
    base.write_record("CLAIM-3", title="Rust was seen", objects_to=["CLAIM-1"])
    base.write_record("CLAIM-4", title="It sways", doubts=["CLAIM-1"], status="Rejected")
    base.write_record("CLAIM-5", title="Its twin stands", echoes=["CLAIM-1"], needs=["CLAIM-2"])
    base.write_record("CLAIM-6", title="Open it", rests_on=["CLAIM-1"], status="Proposed")
    # Mutual objections form a cycle, and a valid one.
    base.write_record("CLAIM-7", title="That is paint", undercuts="CLAIM-3", undercut_by="CLAIM-3")
    base.write_record("CLAIM-8", title="A postcard", illustrates=["CLAIM-1"], rivals=["CLAIM-9"])
    base.write_record("CLAIM-9", title="A photograph")


def write_hub_and_chain(base):
    """Write CLAIM-1000, on which all later claims rest. The first of those also form a chain."""
    base.write_record("CLAIM-1000", title="Hub")
    for number in range(1001, 1001 + HUB_DEPENDENT_COUNT):
        supported_ids = [f"CLAIM-{number + 1}"] if number < 1000 + CHAIN_LENGTH else []
        base.write_record(f"CLAIM-{number}", rests_on=["CLAIM-1000"], echoes=supported_ids)
