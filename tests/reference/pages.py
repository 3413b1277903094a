"""The contents of the manual's reference pages, which are generated from docstrings."""

import griffe

from tests.reference.markdown import MarkdownRenderer
from tests.support.base import PROJECT

NOTICE = "<!-- Generated from docstrings by `python -m tests.reference`. Do not edit. -->"

INTERFACE_INTRODUCTION = """\
# Python reference

The names in the first three sections are imported from `predictive`. The others are results,
which are only returned. The report of a command has `to_dict()`, which gives its JSON.
[Commands](commands.md#from-python) and [Checks](checks.md) have examples, and the simulations
have [their own reference](model-reference.md).
"""
# Each name is relative to the package.
INTERFACE_SECTIONS = {
    "Declaring a check": "check above below between median quantile matches reproduce",
    "Inside a check": "Run Study Estimate",
    "Working with a base": "open init Base PredictiveError",
    "Results of checks": """
        checks.core.results.CheckResult checks.core.results.ConditionResult stats.types.Interval
        checks.evaluate.RivalResults checks.reports.GateReport checks.reports.CheckReport
        checks.reports.AcceptResult checks.reports.SweepReport checks.core.results.Sweep
        checks.core.results.SweepPoint
        checks.datasets.download.FetchReport checks.datasets.download.FetchedDataset
        site.build.BuildResult
    """,
    "Results of queries": """
        queries.validation.ValidationReport diagnostics.Problem queries.impact.Dependent
        queries.worklist.Worklist queries.changes.BaseDiff queries.verdicts.VerdictIndex
        queries.record_verdict.RecordVerdict queries.record_verdict.PartVerdict
        checks.state.VerdictState
    """,
    "Results of writing": """
        intake.add.AddResult intake.new_record.NewRecordResult intake.record_batch.CreatedRecord
        intake.bibliography.work.Skipped scaffold.new_check.NewCheckResult
        intake.renumber.RenumberResult intake.renumber.RenumberedRecord
    """,
}
# By class or module. These have no underscore, because other modules of the package use them.
INTERNAL_NAMES = {
    "Base": "open_catalog create_snapshot select_records",
    "Run": "series_blocks uses_stream stream block store collects_series is_data find_dataset",
    "Interval": "extend_to clip_to",
    "CheckResult": "declaration run_info replace_run_info",
    "Sweep": "run_info replace_run_info",
    "SweepPoint": "details",
    "RecordVerdict": "part_by_id",
    "CheckReport": "declared_targets former_targets lock_entry target_states",
    "VerdictIndex": "problems graph at_risk check_names get_check_reports get_failure_reason "
    "outcomes lock get_verdicts",
    "Worklist": "sections",
    "BuildResult": "iter_notices",
    "ChoiceModel": "resolve_parameters require_supported_outcomes select_value_updates "
    "compute_prior_increment",
    "tmaze": "POLICIES",
    **dict.fromkeys(("Frozen", "Gated", "Signed"), "compute_weight"),
    "numerics": "suppress_overflow_warnings apply_eighth_root invert_cdf",
}

MODELS_INTRODUCTION = """\
# Model reference

Each heading is a module of `predictive.models`. [Models](models.md) has the conventions,
sources and examples. `Floats`, `Ints` and `Bools` are NumPy arrays of those types.
"""
MODEL_MODULES = """
    conditioning temporal_difference time_features tabular actor_critic belief_free planning
    hidden_states active_inference active_inference.tmaze arbitration two_step choice governance
    recruitment endorsement avoidance numerics parameters
"""


def load_package():
    """Parse the package's source, without importing it."""
    return griffe.load(
        "predictive", search_paths=[PROJECT], docstring_parser="google", allow_inspection=False
    )


def render_pages(package):
    """Return the Markdown of each reference page, by its name in the manual."""
    return {
        "python-reference": _render_interface_page(package),
        "model-reference": _render_models_page(package),
    }


def _render_interface_page(package):
    sections = {
        heading: [package[name] for name in names.split()]
        for heading, names in INTERFACE_SECTIONS.items()
    }
    anchors = {item.canonical_path: item.name for items in sections.values() for item in items}
    renderer = MarkdownRenderer(anchors, INTERNAL_NAMES)
    blocks = [INTERFACE_INTRODUCTION, NOTICE]
    for heading, items in sections.items():
        blocks += [f"## {heading}"]
        for item in items:
            blocks += renderer.render_object(item, is_constructed=item.parent is package)
    return _join_blocks(blocks)


def _render_models_page(package):
    sections = {name: _list_exports(package[f"models.{name}"]) for name in MODEL_MODULES.split()}
    anchors = {
        item.canonical_path: f"{name}.{item.name}"
        for name, items in reversed(sections.items())
        for item in items
    }
    renderer = MarkdownRenderer(anchors, INTERNAL_NAMES)
    blocks = [MODELS_INTRODUCTION, NOTICE]
    for name, items in sections.items():
        blocks += [f"## {name}", *renderer.render_docstring(package[f"models.{name}"])]
        for item in items:
            if anchors[item.canonical_path] == f"{name}.{item.name}":
                blocks += renderer.render_object(item, is_constructed=True)
    return _join_blocks(blocks)


def _list_exports(module):
    """Return the documented members of `module` or, for a package, those in its `__all__`."""
    if module.name == "parameters":  # the rest validates the models' arguments
        return [module["ParameterError"]]
    return [
        member
        for name, member in module.members.items()
        if (member.is_exported if module.is_subpackage else not member.is_alias)
        if name[0] != "_" and name not in INTERNAL_NAMES.get(module.name, "").split()
        if member.docstring and not member.is_module
    ]


def _join_blocks(blocks):
    return "\n\n".join(block.strip("\n") for block in blocks if block) + "\n"
