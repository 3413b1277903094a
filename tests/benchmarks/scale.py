"""Benchmarks of growth over ten times the records, on the corpus and on worst-case graphs."""

import shutil

from tests.benchmarks.inputs import (
    commit_all,
    create_corpus,
    delete_derived_files,
    write_files,
)
from tests.benchmarks.measure import (
    PREDICTIVE,
    create_python_command,
    create_time_ratio_row,
    measure_command,
)

CORPUS_SIZES, GRAPH_SIZES = (2_000, 20_000), (1_000, 10_000)
CYCLE_DEGREE = 8
# The premises of claim `n` among `size` claims.
SHAPES = {
    "a chain": lambda n, _: [n - 1] if n else [],
    "a hub": lambda n, _: [0] if n else [],
    "dense cycles": lambda n, size: [(n + 3**k) % size for k in range(CYCLE_DEGREE)],
}
SCHEMA = """\
patterns:
  far_premise:
    match: "(a:CLAIM {status: 'Active'})-[:rests_on*]->(b:CLAIM {status: 'Deferred'})"
"""


def format_claim(number, premises):
    status = "Deferred" if number == 0 else ("Active", "Proposed")[number % 2]
    rests_on = ", ".join(f"CLAIM-{premise}" for premise in premises)
    return f"---\ntitle: Claim {number}\nstatus: {status}\nrests_on: [{rests_on}]\n---\n"


def measure_corpus(directory, size, seed):
    root = create_corpus(directory, size, seed)
    delete_derived_files(root)
    costs = {"`validate`, cold": measure_command([*PREDICTIVE, "validate"], root)}
    for arguments in (["validate"], ["show", "CLAIM-001"], ["worklist"]):
        costs[f"`{arguments[0]}`"] = min(
            measure_command([*PREDICTIVE, *arguments], root) for _ in range(3)
        )
    shutil.rmtree(root)
    return costs


def measure_graph(directory, size, list_premises):
    """Return the costs on a base of claims, before and after the premise of all is rejected."""
    root = directory / "graph"
    claims = {f"records/CLAIM-{n}.md": format_claim(n, list_premises(n, size)) for n in range(size)}
    write_files(root, claims | {"records/schema.yml": SCHEMA})
    measure_command(["git", "init", "--quiet"], root)
    commit_all(root)
    measure_command([*PREDICTIVE, "list"], root)  # fills the index

    def measure_lookup(*arguments):
        return measure_command([*PREDICTIVE, *arguments], root)

    validate_command = create_python_command("base.validate()")  # the command fails on a cycle
    costs = {
        "`validate` with a variable-length pattern": measure_command(validate_command, root),
        "`impact`": measure_lookup("impact", "CLAIM-0"),
        "`worklist`": measure_lookup("worklist"),
    }
    path = "records/CLAIM-0.md"
    write_files(root, {path: claims[path].replace("Deferred", "Rejected")})
    costs["`diff`"] = measure_lookup("diff", "HEAD")
    shutil.rmtree(root)
    return costs


def create_growth_rows(description, sizes, small_costs, large_costs):
    for label, cost in large_costs.items():
        task = f"{label}, {description}, {sizes[1]:,} records"
        yield create_time_ratio_row(task, cost, f"{sizes[0]:,} records", small_costs[label])


def generate_rows(directory, seed):
    for shape, list_premises in SHAPES.items():
        costs = (measure_graph(directory, size, list_premises) for size in GRAPH_SIZES)
        yield from create_growth_rows(shape, GRAPH_SIZES, *costs)
    costs = (measure_corpus(directory, size, seed) for size in CORPUS_SIZES)
    yield from create_growth_rows("the corpus", CORPUS_SIZES, *costs)
