"""The `predictive` command: thin wrappers over the Python API.

`--help` imports every command module, so those import the API and the reporters that need it
only when a command runs.
"""

from predictive.cli.app import main, run_script

__all__ = ["main", "run_script"]
