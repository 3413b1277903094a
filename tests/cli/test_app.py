"""The global options of the command line."""

import predictive


def test_version_option_prints_version(base):
    assert base.run_cli("--version").stdout == f"predictive {predictive.__version__}\n"


def test_help_imports_no_heavy_library(base):
    process = base.run_cli("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert process.returncode == 0 and "click" in modules
    assert not modules & {"numpy", "pydantic", "sqlalchemy"}


def test_install_completion_adds_one_startup_line(base, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / ".bashrc").write_bytes(b"alias caf\xe9=ls")
    for _ in range(2):
        base.run_cli("--install-completion", env={"HOME": str(home), "SHELL": "/bin/bash"})
    expected = b"alias caf\xe9=ls\nsource ~/.bash_completions/predictive.sh\n"
    assert (home / ".bashrc").read_bytes() == expected
    assert b"_PREDICTIVE_COMPLETE" in (home / ".bash_completions/predictive.sh").read_bytes()


def test_completion_lists_matching_commands(base):
    env = {"_PREDICTIVE_COMPLETE": "bash_complete", "COMP_WORDS": "predictive wo"}
    assert base.run_cli(env=env | {"COMP_CWORD": "1"}).stdout == "plain,worklist\n"
