"""Discovery of a base's root directory."""

from pathlib import Path

from predictive.errors import PredictiveError

RECORDS_DIRECTORY = "records"
SCHEMA_PATHS = (f"{RECORDS_DIRECTORY}/schema.yml", f"{RECORDS_DIRECTORY}/schema.yaml")
LURIA_CONFIG_NAMES = ("luria.yaml", "luria.toml")
DEVLOG_DIRECTORY = "record/devlog.d"  # the journal of a Luria config that declares none


def find_luria_config(root: Path) -> Path | None:
    """Return the path of the Luria config in `root`, or None if there is none."""
    return next((root / name for name in LURIA_CONFIG_NAMES if (root / name).is_file()), None)


def is_root(directory: Path) -> bool:
    if find_luria_config(directory):
        return True
    # A Python package named `records`, or the tests of one, does not make its parent a base.
    records_directory = directory / RECORDS_DIRECTORY
    return (
        records_directory.is_dir()
        and not (records_directory / "__init__.py").exists()
        and not any(records_directory.glob("test_*.py"))
    )


def find_root(path: Path | str | None = None) -> Path:
    """Return `path` if it is a base root. Without `path`, search from the working directory up."""
    start = Path(path or ".").resolve()
    for directory in [start] if path else [start, *start.parents]:
        if is_root(directory):
            return directory
    raise PredictiveError(
        f"No base in {start}{'' if path else ' or its parents'}: expected a records/ directory or "
        "a Luria config. Create one with `predictive init`, or specify one with --root DIR."
    )
