"""The manual agrees with the product."""

import json
import re
import shlex

import predictive
from predictive.cli.app import app
from tests.support.base import PROJECT, TemporaryBase
from tests.support.manual import DOCS, count_doctest_failures, read_code_blocks, read_page

COMMANDS = app.commands


def run_tutorial_command(base, command, expected_lines):
    """Run `command` and match its output with `expected_lines`, in which `…` is a wildcard."""
    program, *arguments = shlex.split(command)
    if program == "cd":
        base.root /= arguments[0]
    elif program == "git":
        base.run_git(*arguments)
    else:
        process = base.run_cli(*arguments)
        expected_status = int("The gate fails:" in expected_lines)
        assert process.returncode == expected_status, process.stdout + process.stderr
        for line in expected_lines:
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert re.search(f"^{pattern}$", process.stdout, re.M), f"{command}: {process.stdout}"


def test_tutorial_commands_print_documented_output(tmp_path):
    base = TemporaryBase(tmp_path)
    for language, path, text in read_code_blocks("tutorial"):
        if language == "console":
            for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
                command, *expected_lines = step.splitlines()
                run_tutorial_command(base, command, expected_lines)
        elif language == "diff":
            old, new = (line[1:] for line in text.splitlines())
            base.write(path, (base.root / path).read_text(encoding="utf-8").replace(old, new))
        elif path:
            base.write(path, text)
    html = (base.root / "build/site/CLAIM-001/index.html").read_text(encoding="utf-8")
    assert 'data-verdict="mixed"' in html and 'class="live"' in html


def test_example_check_and_schema_are_valid(base):
    base.write_record("CLAIM-001")
    base.write(*read_code_blocks("checks")[0][1:])
    base.write("records/schema.yml", read_code_blocks("records")[-1][2])
    api = predictive.open(base.root)
    dataset = api.new("dataset", "Tosses", licence="CC0", status="Withdrawn")
    claim = api.new("claim", "It fits", fitted_to=dataset.id, confidence="1e-3")
    assert api.validate().passed
    assert api.show(claim.id)["at_risk_from"] == [dataset.id]
    assert api.show(claim.id)["fields"]["confidence"] == 0.001
    assert [result.verdict for result in api.check(jobs=1).results] == ["supported"]


def test_python_examples_print_documented_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert count_doctest_failures("commands") == 0


def test_every_command_has_help_manual_entry_and_api_method():
    manual = "".join(path.read_text(encoding="utf-8") for path in DOCS.glob("*.md"))
    for name, command in COMMANDS.items():
        assert f"Example: predictive {name}" in command.help
        assert re.search(f"`{name}[ `]", read_page("commands"))
        assert hasattr(
            predictive if name == "init" else predictive.Base, name.replace("schema", "json_schema")
        )
        for parameter in command.params:
            if parameter.param_type_name == "option":
                assert parameter.help and parameter.opts[0] in manual


def test_published_json_schema_is_current():
    published_schema = json.loads((DOCS / "front-matter.schema.json").read_bytes())
    assert published_schema == predictive.open(PROJECT).json_schema()


def test_navigation_and_readme_link_every_page():
    for file_name in ("mkdocs.yml", "README.md"):
        text = (PROJECT / file_name).read_text(encoding="utf-8")
        assert [path.name for path in DOCS.glob("*.md") if f"docs/{path.name}" not in text] == []
