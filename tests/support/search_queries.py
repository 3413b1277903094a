"""Records and queries on which the site's search and `predictive search` must agree."""

import json
from pathlib import Path

# Model-written questions on the shipped base, each with the records that would answer it. The
# ranking weights were chosen on the set "tuning", and never on "held_out".
SHIPPED_QUESTIONS = json.loads(Path(__file__).with_name("search_questions.json").read_bytes())

# Each query, with the ids of its results in order and the words that each result lacks.
EXPECTED_RESULTS = {
    "yeast salt": {"CLAIM-1": [], "QUESTION-1": [], "CLAIM-4": []},
    "Does salt really slow the yeast down?": {
        "QUESTION-1": ["down"],
        "CLAIM-1": ["down"],
        "CLAIM-4": [],
    },
    "steam xylophone": {"CLAIM-2": ["xylophone"]},
    "xylophone": {},
    "why is the oven's steam,crust": {"CLAIM-2": []},
    '"thin crust" xylophone': {"CLAIM-2": ["xylophone"]},
    "“crust thin” steam": {},
    "to be or to be": {"CLAIM-3": []},
    "what is the US?": {"CLAIM-5": []},
    "发酵需要多久？": {"CLAIM-6": ["要多", "多久"]},
    "酵发": {},
    "claim 2": {"CLAIM-2": []},
    "CLAIM-22": {},
    "?! ...": {},
}


def write_search_records(base):
    padding = " ".join(f"filler{number}" for number in range(300))
    base.write_record("QUESTION-1", title="Can salt slow yeast in a wet dough?")
    base.write_record("CLAIM-1", "Salt dries yeast.", title="Salt slows yeast")
    base.write_record("CLAIM-2", "An oven, at x degrees.", title="Steam gives a thin crust")
    base.write_record("CLAIM-3", "To be kneaded or to be folded.", title="Two methods")
    body = f"Does salt {padding} really slow the {padding} yeast down?"
    base.write_record("CLAIM-4", body, title="Bakery diary")
    base.write_record("CLAIM-5", "A bell precedes the US.", title="Conditioning")
    base.write_record("CLAIM-6", "面团发酵需要时间。", title="Fermentation")


def assert_questions_answered(find_ids):
    """Assert that `find_ids` has an answer in its first three for most `SHIPPED_QUESTIONS`."""
    for name, questions in SHIPPED_QUESTIONS.items():
        missed = [text for text, ids in questions.items() if {*ids}.isdisjoint(find_ids(text)[:3])]
        print(f"{name}: {len(questions) - len(missed)} of {len(questions)}")
        assert len(missed) <= len(questions) / 4, missed
    question = "does the habit survive devaluation because its prior is a count?"
    assert "QUESTION-9001" in find_ids(question)[:3]
