"""The names that the manual shows. Removing or renaming one breaks users' programs."""

import dataclasses
import inspect
from annotationlib import Format
from importlib import import_module

import pytest

import predictive
from predictive.cli.app import app

# Each name maps to the parameters, fields or attributes that it must keep.
PYTHON_NAMES = {
    "open": "root",
    "init": "folder example",
    "PredictiveError": "",
    "above": "bound",
    "below": "bound",
    "between": "low high",
    "check": "targets predicts control requires vary seeds exact timeout inputs basis",
    "Run": "n rng seed shared script series",
    "Run.series": "title values kind x y x_label y_label value_label marks",
    "Base.validate": "",
    "Base.show": "id",
    "Base.list": "kind status tag verdict at_risk stale",
    "Base.search": "text limit",
    "Base.impact": "id",
    "Base.diff": "ref",
    "Base.export": "file force",
    "Base.json_schema": "kind",
    "Base.check": "force seed jobs scheduler",
    "Base.accept": "jobs scheduler",
    "Base.sweep": "force seed jobs scheduler",
    "Base.build": "quick jobs scheduler",
    "Base.serve": "port jobs",
    "Base.add": "paper title fields encoding dry_run",
    "Base.new": "kind title",
    "Base.new_check": "target name",
    "Base.promote": "target title",
    "Base.renumber": "dry_run",
    "Base.standings": "",
}
MODEL_NAMES = {
    "conditioning": {"rescorla_wagner": "rate", "hebbian": ""},
    "temporal_difference": {"td_lambda": "rate"},
    "time_features": {
        "serial_compound": "onset",
        "microstimuli": "",
        "log_spaced": "onset",
        "presence": "",
    },
    "tabular": {
        "TabularTask": "transitions rewards start horizon",
        "maze": "",
        "policy_values": "",
    },
    "actor_critic": {"evaluate_policy": "", "actor_critic": "agents beta critic_rate"},
    "belief_free": {"value_iteration": "", "policy_search": ""},
    "planning": {"expected_utility": "", "sequence_free_energy": "", "recursive_free_energy": ""},
    "hidden_states": {
        "HiddenTask": "",
        "belief_payoff": "",
        "guess_payoff": "",
        "memoryless_payoff": "",
    },
    "governance": {"govern": "prior", "Prior": "rule"},
    "arbitration": {"train": ""},
    "recruitment": {"act": ""},
    "endorsement": {"endorse": ""},
    "avoidance": {"avoid": ""},
    "numerics": {"Breakdown": ""},
    "parameters": {"ParameterError": ""},
    "two_options": {},
    "active_inference": {
        "simulate": "task agent starts utilities imposed detail memory",
        "History": "states memory",
        "t_maze": "",
        "devalued": "trials after",
        "Script": "states outcomes actions",
        "Task": "likelihood transitions utilities policies start_counts",
        "HabitFirst": "",
        "Store": "",
        "Lesson": "",
        "Count": "decay",
        "Gated": "decay",
        "Signed": "decay",
        "Frozen": "decay",
        "ThreeFactor": "rate decay",
        "Switch": "first after then",
        "Agent": "action_precision precision_rate habit learn_policies policy_counts policy_rule "
        "habit_rule habit_first skip_below context_decay prune_above habit_gate habit_teacher "
        "habit_count habit_start backward_terms all_actions",
    },
    "active_inference.tmaze": {"LEFT": "", "location": ""},
}
COMMAND_OPTIONS = {
    "validate": "--json",
    "show": "--json",
    "list": "--json --kind --status --tag --verdict --at-risk --stale",
    "search": "--json --limit",
    "impact": "--json",
    "diff": "--json",
    "export": "--json --force",
    "check": "--json --force --seed --junit --jobs --scheduler",
    "accept": "--json --jobs --scheduler",
    "sweep": "--json --force --seed --jobs --scheduler",
    "init": "--json --example",
    "add": "--json --paper --title --status --set --encoding --dry-run",
    "new": "--json --status --set --name",
    "promote": "--json --title --status --set",
    "renumber": "--json --dry-run",
    "schema": "",
    "build": "--quick --jobs --scheduler",
    "serve": "--port --jobs",
}


def list_members(value):
    members = set(dir(value))
    if dataclasses.is_dataclass(value):
        members |= {field.name for field in dataclasses.fields(value)}
    if callable(value) and not (isinstance(value, type) and issubclass(value, Exception)):
        members |= inspect.signature(value, annotation_format=Format.FORWARDREF).parameters.keys()
    return members


@pytest.mark.parametrize(("name", "members"), PYTHON_NAMES.items())
def test_package_exports_documented_name(name, members):
    value = predictive
    for attribute in name.split("."):
        value = getattr(value, attribute)
    assert set(members.split()) <= list_members(value)


@pytest.mark.parametrize(("module_name", "names"), MODEL_NAMES.items())
def test_model_module_exports_documented_names(module_name, names):
    module = import_module(f"predictive.models.{module_name}")
    for name, members in names.items():
        assert set(members.split()) <= list_members(getattr(module, name)), name


@pytest.mark.parametrize(("name", "options"), COMMAND_OPTIONS.items())
def test_command_accepts_documented_options(name, options):
    command = app.commands[name]
    declared = {option for parameter in command.params for option in parameter.opts}
    assert {"--root", *options.split()} <= declared


def test_returned_objects_have_documented_attributes(base):
    knowledge_base = predictive.open(base.root)
    record_id = knowledge_base.new("claim", "A title").id
    assert knowledge_base.validate().passed
    assert knowledge_base.check().passed
    assert knowledge_base.check().results == []
    assert knowledge_base.standings().of(record_id).verdict == "unchecked"
    assert knowledge_base.standings().catalog.graph is not None
    keys = "id kind title status fields verdict stale accepted parts at_risk_from"
    assert set(keys.split()) <= knowledge_base.show(record_id).keys()
