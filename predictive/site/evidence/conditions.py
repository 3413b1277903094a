"""The main run and the controls of a result, with their display labels."""

from typing import NamedTuple

from predictive.checks.core.results import CheckResult, ConditionResult
from predictive.site.evidence.labels import Labels, build_labels


class LabeledCondition(NamedTuple):
    label: str
    params: str  # those that differ from the main run's; empty for the main run
    result: ConditionResult
    rival: str = ""  # the target of the rival model that this control runs

    def fails_prediction(self, measure: str) -> bool:
        """Return True if the prediction for `measure` fails under this control."""
        # A lock of format 1 has positions, but no `failed_predictions`.
        is_outside = self.result.positions.get(measure) == "outside"
        return is_outside or measure in self.result.failed_predictions


def label_conditions(result: CheckResult, labels: Labels | None = None) -> list[LabeledCondition]:
    """Return the main run, the controls and the rival models of `result`, in that order."""
    if result.main is None or result.declaration is None:
        return []
    labels = labels or build_labels(result)
    rivals = result.declaration.rivals
    control_count = len(result.controls) - len(rivals)
    conditions = [
        LabeledCondition("Observed" if result.declaration.is_data else "Main run", "", result.main)
    ]
    for index, control in enumerate(result.controls):
        rival = rivals[index - control_count] if index >= control_count else ""
        label = f"Control {index + 1}" if control_count > 1 else "Control"
        params = labels.format_params(control.params)
        conditions.append(
            LabeledCondition(f"Rival {rival}" if rival else label, params, control, rival)
        )
    return conditions
