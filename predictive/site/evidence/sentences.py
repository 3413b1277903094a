"""The sentence that tells a visitor what a check predicted, what it found, and how sure that is.

It is derived from the result, so a lock of any format gives the same sentence as a local run.
`CheckResult.reason` remains the author's version, with variable names and a remedy.
"""

import re

from predictive.checks.core.results import CheckResult
from predictive.formatting import format_plural
from predictive.site.evidence.conditions import LabeledCondition, label_conditions
from predictive.site.evidence.findings import Finding
from predictive.site.evidence.labels import Labels, build_labels, capitalize_first_word
from predictive.site.evidence.numbers import get_unit_name

_MAX_LISTED_PARAMETER_COUNT = 2
# The openings of the verdict rule's reasons, in lock formats 2 and 1.
_UNMET_OPENINGS = ("A precondition is not met", "The experiment did not take")
_PRECONDITION_OPENINGS = (*_UNMET_OPENINGS, "A precondition is undecided", "It is not shown")
_UNDECIDED_OPENING = "Undecided"
# The causes of an undecided interval that only the verdict rule knows, by a part of its reason.
_UNDECIDED_CAUSES = {
    "It is the same on every": "all {units} gave the same value, which says nothing of rarer ones",
    "are correlated": "the {units} were not independent, so they count as fewer",
    "values dominate the mean": "a few extreme values leave the interval open on one side",
    "too near the bound": "the result is too near the predicted bound to tell on which side it is",
}


def describe_result(result: CheckResult | None, labels: Labels | None = None) -> str:
    """Return one sentence of plain text. `labels` is as for `build_labels`."""
    if result is None:
        return "This check has not been run."
    declaration = result.declaration
    if result.verdict == "error" or declaration is None or result.main is None:
        return "This check ended in an error, so it says nothing for or against the claim."
    if declaration.study:
        return _describe_study(result, declaration.study.tolerance)
    labels = build_labels(result, labels)
    predictions, requirements = (
        [
            Finding(declaration, labels, result.main, measure, is_requirement)
            for measure in regions
            if measure in result.measures
        ]
        for is_requirement, regions in ((False, declaration.predicts), (True, declaration.requires))
    )
    controls = label_conditions(result, labels)[1:]
    if not predictions:  # the entry in the lock was edited
        return f"The check is {result.verdict}, but its measures were not recorded."
    if result.verdict == "supported":
        sentence = _describe_support(predictions, controls)
    elif result.verdict == "unsupported":
        sentence = _describe_refutation(predictions)
    elif requirements and result.reason.startswith(_PRECONDITION_OPENINGS):
        sentence = _describe_precondition(predictions, requirements, result.reason)
    elif result.reason.startswith(_UNDECIDED_OPENING):
        finding = _select_finding(predictions, result.reason)
        cause = _explain_undecided(finding, result.reason)
        sentence = f"{finding.describe()}, which decides nothing: {cause}"
    else:
        sentence = _describe_unfailed_control(predictions, controls, result.reason)
    return f"{capitalize_first_word(sentence)}."


def _describe_study(result: CheckResult, tolerance: float) -> str:
    opening = "The study was expected to give its stored results again when rerun"
    if result.verdict == "reproduced":
        precision = f"to within {100 * tolerance:.10g}% of each number"
        return f"{opening}, and it did, {precision if tolerance else 'byte for byte'}."
    differences = [re.sub(r"`([^`]*)`", r"“\1”", text) for text in result.differences[:1]]
    return f"{opening}, but they differ{''.join(f', first at {text}' for text in differences)}."


def _describe_support(predictions: list[Finding], controls: list[LabeledCondition]) -> str:
    first, count = predictions[0], len(predictions)
    if count > 1:
        subject = "both" if count == 2 else f"all {count}"
        return f"{subject} predictions hold{_list_findings(predictions)}"
    conclusion = "it replicates" if first.region.published else "the prediction holds"
    sentence = f"{first.describe()}, so {conclusion}"
    for control in [c for c in controls if c.fails_prediction(first.measure)][:1] or controls[:1]:
        if first.measure in control.result.measures:
            name = _describe_control(first.labels, control)
            sentence += f"; {name} {first.describe_control_value(control.result)}"
    return sentence


def _describe_refutation(predictions: list[Finding]) -> str:
    failures = [finding for finding in predictions if finding.position == "outside"] or predictions
    failures = sorted(failures, key=lambda finding: bool(finding.region.published))
    is_replication = bool(failures[0].region.published)
    count, total = len(failures), len(predictions)
    if total == 1:
        if is_replication:
            return f"failed to replicate: {failures[0].describe()}"
        return f"{failures[0].describe()}, so the prediction fails"
    subject = f"all {total}" if total > 2 else "both"
    subject = subject if count == total else f"{'one' if count == 1 else count} of {total}"
    if is_replication:
        return f"failed to replicate {subject} results{_list_findings(failures)}"
    return f"{subject} predictions fail{'s' * (count == 1)}{_list_findings(failures)}"


def _list_findings(findings: list[Finding]) -> str:
    """Return one or two `findings` after a colon, or the first of more as an example."""
    first, *others = findings
    if len(others) != 1:
        return f"{'; for example,' if others else ':'} {first.describe()}"
    is_other_sample = others[0].describe_sample() != first.describe_sample()
    return f": {first.describe()}, and {others[0].describe(includes_sample=is_other_sample)}"


def _describe_precondition(
    predictions: list[Finding], requirements: list[Finding], reason: str
) -> str:
    first, requirement = predictions[0], _select_finding(requirements, reason)
    subject = f"the prediction for {first.describe_subject()} ({first.describe_region()})"
    subject = subject if len(predictions) == 1 else f"the {len(predictions)} predictions"
    opening = f"{subject} could not be tested, because a precondition"
    if reason.startswith(_UNMET_OPENINGS):
        return f"{opening} failed: {requirement.describe()}"
    cause = _explain_undecided(requirement, reason)
    return f"{opening} is in doubt: {requirement.describe()}, and {cause}"


def _explain_undecided(finding: Finding, reason: str) -> str:
    """Return a clause on why the interval of `finding` is neither inside nor outside."""
    units = format_plural(get_unit_name(finding.declaration))
    for marker, cause in _UNDECIDED_CAUSES.items():
        if marker in reason:
            return cause.format(units=units)
    if finding.estimate.low is None and finding.estimate.high is None:
        return f"there are too few {units} to say how sure that is"
    if finding.region.published:
        return f"there are too few {units} to tell whether it matches"
    is_outside = finding.region.locate_interval(*finding.estimate.interval) == "outside"
    if is_outside and len(finding.declaration.predicts) > 1:
        return "among several predictions, one miss this narrow can be chance"
    return f"there are too few {units} to tell whether it is {finding.describe_region()}"


def _describe_unfailed_control(
    predictions: list[Finding], controls: list[LabeledCondition], reason: str
) -> str:
    """Say that the prediction also holds, or may hold, where it must fail."""
    unfailed = [f for f in predictions if not any(c.fails_prediction(f.measure) for c in controls)]
    finding = min(unfailed or predictions, key=lambda item: _find_mention(item.measure, reason))
    controls = [control for control in controls if finding.measure in control.result.measures]
    opening = f"{finding.describe()}, but that decides nothing:"
    if not controls:
        kind = "rival model" if reason.startswith("No rival") else "control"
        return f"{opening} the prediction must fail in a {kind}, and did not clearly do so"
    # The same control as in the verdict rule's reason.
    control = min(controls, key=lambda c: c.result.positions.get(finding.measure) != "undecided")
    is_inside = control.result.positions.get(finding.measure) == "inside"
    return (
        f"{opening} {_describe_control(finding.labels, control)} should have failed, and "
        f"{finding.describe_control_value(control.result)}, which "
        + ("meets the prediction too" if is_inside else "is not clearly different")
    )


def _describe_control(labels: Labels, control: LabeledCondition) -> str:
    if control.rival:
        return f"the rival model of {control.rival}"
    if len(control.result.params) > _MAX_LISTED_PARAMETER_COUNT:
        return "the control"
    return f"the control, with {labels.describe_params(control.result.params)},"


def _select_finding(findings: list[Finding], reason: str) -> Finding:
    """Return the finding that `reason` names first, or else the first that is not inside."""
    return min(findings, key=lambda f: (_find_mention(f.measure, reason), f.position == "inside"))


def _find_mention(measure: str, reason: str) -> int:
    """Return the offset at which `reason` gives the estimate of `measure`; its length if absent."""
    match = re.search(rf"(?<!\w){re.escape(measure)} is -?[0-9]", reason)
    return match.start() if match else len(reason)
