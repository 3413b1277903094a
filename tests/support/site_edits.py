"""Random edits to a small base, of every kind of input that the site has."""

import os
from functools import partial

import predictive
from tests.support.site_sample import PIXEL_PNG

CLAIM_IDS = [f"CLAIM-{number}" for number in range(1, 9)]
CHECK_TEMPLATE = '''\
from pathlib import Path

from predictive import above, check


@check("CLAIM-1", predicts={{"level": above(1)}}, control={{"gain": 0}}, exact=True)
def level_is_high(run, gain=1):
    """{docstring}"""
    return {{"level": gain * float(Path("level.txt").read_text())}}
'''
SCHEMAS = [
    "",
    "kinds: {CLAIM: {label: Thesis}}\n",
    "kinds: {CLAIM: {statuses: [Doubtful], retired: [Doubtful]}}\n",
    "fields: {line: {choices: [tides, waves]}}\n",
]
BODY_FRAGMENTS = [
    "![A gauge](gauge.png)",
    "![A chart](../../scratch/chart.png)",
    "The level is {{check:level_is_high.level}}.",
    "## Tides\n\nTwice a day.",
    "[The tides](CLAIM-2.md#tides)",
    "[The guide](../../site/docs/guide.md)",
    "CLAIM-3#first",
    *CLAIM_IDS,
]


class RandomEditor:
    """The editor of `base`. Each method in `edits` makes one change that `rng` chooses."""

    def __init__(self, base, rng):
        self._base, self._rng, self._records = base, rng, {}
        names = [name for name in dir(self) if name.startswith("edit_")]
        self.edits = {name: getattr(self, name) for name in names}
        base.run_git("init")
        base.write("records/claims/gauge.png", PIXEL_PNG)
        base.write("level.txt", "2")
        base.write("checks/level.py", CHECK_TEMPLATE.format(docstring="The first wording."))
        base.write(".gitignore", "scratch/\nbuild/\nclean/\n")
        for record_id in CLAIM_IDS[:6]:
            self._write_record(record_id, body=self._create_body())
            self.edit_relations(record_id)
        self.edit_lock()

    def _write_record(self, record_id, **changes):
        fields = self._records[record_id] = self._records.get(record_id, {}) | changes
        self._base.write_record(record_id, **fields)

    def _choose_id(self):
        return self._rng.choice(sorted(self._records))

    def _get_path(self, record_id):
        return self._base.root / f"records/claims/{record_id}.md"

    def _create_body(self):
        return "\n\n".join(["Word a.", *self._rng.sample(BODY_FRAGMENTS, 5)])

    def edit_body(self):
        self._write_record(self._choose_id(), body=self._create_body())

    def edit_title(self):
        self._write_record(self._choose_id(), title=f"Title {self._rng.randrange(1000)}")

    def edit_status(self):
        status = self._rng.choice(["Active", "Proposed", "Rejected", "Doubtful"])
        self._write_record(self._choose_id(), status=status)

    def edit_fields(self):
        parts = dict.fromkeys(self._rng.sample(["first", "second"], 1), "A part.")
        self._write_record(self._choose_id(), parts=parts, line="tides", tags=[self._choose_id()])

    def edit_relations(self, record_id=None):
        record_id = record_id or self._choose_id()
        earlier_ids = CLAIM_IDS[: CLAIM_IDS.index(record_id)]
        self._write_record(record_id, rests_on=self._rng.sample(earlier_ids, len(earlier_ids[:2])))

    def edit_by_adding_record(self):
        self._write_record(self._rng.choice(CLAIM_IDS), body=self._create_body())

    def edit_by_deleting_record(self):
        self._get_path(record_id := self._choose_id()).unlink()
        del self._records[record_id]

    def edit_by_renaming_record(self):
        if new_ids := sorted(set(CLAIM_IDS) - self._records.keys()):
            old_id, new_id = self._choose_id(), self._rng.choice(new_ids)
            self._get_path(old_id).unlink()
            self._write_record(new_id, **self._records.pop(old_id) | {"formerly": [old_id]})

    def edit_with_same_size_and_mtime(self):
        path = self._get_path(self._choose_id())
        stat, text = path.stat(), path.read_text(encoding="utf-8")
        old, new = ("Word a", "Word b") if "Word a" in text else ("Word b", "Word a")
        path.write_text(text.replace(old, new), encoding="utf-8", newline="")
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    def edit_verdict(self):
        is_high = float((self._base.root / "level.txt").read_text(encoding="utf-8")) > 1
        self._base.write("level.txt", str(self._rng.random() + (0 if is_high else 2)))

    def edit_check_docstring(self):
        docstring = f"Wording {self._rng.randrange(1000)}, on {self._choose_id()}."
        self._base.write("checks/level.py", CHECK_TEMPLATE.format(docstring=docstring))

    def edit_lock(self):
        predictive.open(self._base.root).accept(jobs=1)

    def edit_schema(self):
        self._base.write("records/schema.yml", self._rng.choice(SCHEMAS))

    def edit_image(self):
        self._base.write("records/claims/gauge.png", PIXEL_PNG + self._rng.randbytes(4))

    def edit_ignored_image(self):
        path = self._base.root / "scratch/chart.png"
        toggle = path.unlink if path.exists() else partial(self._base.write, path, PIXEL_PNG)
        toggle()

    def edit_ignore_rules(self):
        self._base.run_git("rm", "--cached", "-rf", "--ignore-unmatch", "records")
        name = self._rng.choice([f"{self._choose_id()}.md", "gauge.png"])
        self._base.write(".git/info/exclude", name)

    def edit_history(self):
        self._base.run_git("add", "--all")
        self._base.run_git("commit", "--allow-empty", "-m", f"Step {self._rng.randrange(1000)}")

    def edit_output(self):
        pages = sorted((self._base.root / "build/site").glob("CLAIM-*/index.html"))
        stat = (page := self._rng.choice(pages)).stat()
        page.write_bytes(b"x" * stat.st_size)
        os.utime(page, ns=(stat.st_atime_ns, stat.st_mtime_ns))
