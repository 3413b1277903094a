"""The options that print and install the shell completion script."""

import os
from functools import partial
from pathlib import Path

import click

from predictive.cli.console import print_output
from predictive.errors import PredictiveError

# By shell: the script's path, and the startup file with the line that loads it. Paths are relative
# to the home directory.
_LOCATIONS = {
    "bash": (
        ".bash_completions/predictive.sh",
        (".bashrc", "source ~/.bash_completions/predictive.sh"),
    ),
    "zsh": (".zfunc/_predictive", (".zshrc", "fpath+=~/.zfunc; autoload -Uz compinit; compinit")),
    "fish": (".config/fish/completions/predictive.fish", None),
}


def _detect_shell() -> str:
    if (shell := Path(os.environ.get("SHELL", "")).stem) not in _LOCATIONS:
        raise PredictiveError(
            f"Invalid SHELL {shell!r}: expected one of {', '.join(_LOCATIONS)}. In PowerShell, run "
            "`predictive` with _PREDICTIVE_COMPLETE=powershell_source to print the script."
        )
    return shell


def _render_script(context: click.Context, shell: str) -> str:
    from click.shell_completion import get_completion_class

    completion_class = get_completion_class(shell)
    assert completion_class
    return completion_class(context.command, {}, "predictive", "_PREDICTIVE_COMPLETE").source()


def _show_completion(context: click.Context, _: click.Parameter, is_requested: bool) -> None:
    if is_requested and not context.resilient_parsing:
        print(_render_script(context, _detect_shell()))
        context.exit()


def _install_completion(context: click.Context, _: click.Parameter, is_requested: bool) -> None:
    if not is_requested or context.resilient_parsing:
        return
    shell = _detect_shell()
    script_name, startup = _LOCATIONS[shell]
    script_path = Path.home() / script_name
    script_path.parent.mkdir(parents=True, exist_ok=True)
    script_path.write_text(_render_script(context, shell), encoding="utf-8", newline="\n")
    if startup:
        startup_name, line = startup
        with (Path.home() / startup_name).open("a+b") as file:
            file.seek(0)
            if line.encode() not in file.read():
                file.write(f"\n{line}\n".encode())
    print_output(f"Installed {script_path}. It takes effect in a new terminal.")
    context.exit()


_create_flag = partial(click.option, is_flag=True, expose_value=False)
show_completion_option = _create_flag(
    "--show-completion", callback=_show_completion, help="Print the shell's completion script."
)
install_completion_option = _create_flag(
    "--install-completion",
    callback=_install_completion,
    help="Install completion for the current shell.",
)
