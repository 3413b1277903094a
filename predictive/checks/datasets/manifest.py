"""`checks/datasets.yml`: the address, digest, license and source of each dataset."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from predictive.diagnostics import ParseError, Problem
from predictive.errors import PredictiveError
from predictive.formatting import format_suggestion

MANIFEST_PATH = "checks/datasets.yml"

_EXPECTED_BY_KEY = {
    "url": "an http:// or https:// address",
    "sha256": "the file's SHA-256 digest, as 64 hexadecimal digits",
    "license": "the terms of use, such as CC-BY-4.0",
    "source": "the id of the work that published the data, such as LIT-001",
    "file": "a file name without a directory, such as trials.csv",
}
_NAME = re.compile(r"\w[\w.-]{0,99}")
_DIGEST = re.compile(r"(?:sha256:)?[0-9a-f]{64}", re.IGNORECASE)
_FILE_NAME = re.compile(r'(?!\.+$)[^\x00-\x1f/\\:*?"<>|]{1,200}')


@dataclass(frozen=True)
class Dataset:
    """One entry. `file_name` defaults to the end of `url`; `source_line` is `source`'s line."""

    name: str
    url: str
    sha256: str
    license: str
    source: str
    file_name: str
    source_line: int = 1


@dataclass(frozen=True)
class Manifest:
    """The valid entries by name, and the problems of the others."""

    datasets: dict[str, Dataset] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()

    def get_dataset(self, name: str) -> Dataset:
        """Return the entry `name`, or raise `PredictiveError` with the reason that it has none."""
        if name in self.datasets:
            return self.datasets[name]
        remedy = f"Add it to {MANIFEST_PATH}.{format_suggestion(str(name), self.datasets)}"
        details = " ".join(map(str, self.problems)) or remedy
        raise PredictiveError(f"There is no valid dataset named {name!r}. {details}")


def read_manifest(root: Path) -> Manifest:
    """Parse the manifest of the base at `root`. A base without one has no datasets."""
    path = root / MANIFEST_PATH
    if not path.is_file():
        if (misnamed_path := path.with_suffix(".yaml")).is_file():
            error = ParseError(1, "dataset", f"This file is not read. Rename it to {path.name}.")
            return Manifest({}, (error.to_problem(misnamed_path.relative_to(root).as_posix()),))
        return Manifest()
    from predictive.records.frontmatter import MAX_FILE_BYTES, decode_text
    from predictive.records.yaml_loader import load_yaml

    try:
        with path.open("rb") as file:
            document = load_yaml(decode_text(file.read(MAX_FILE_BYTES + 1)))
        if not isinstance(document.value, dict | None):
            message = "Expected one `NAME:` for each dataset, with its keys indented below it."
            raise ParseError(1, "dataset", message)
    except ParseError as error:
        return Manifest({}, (error.to_problem(MANIFEST_PATH),))
    datasets: dict[str, Dataset] = {}
    problems: list[Problem] = []
    for name, entry in (document.value or {}).items():
        errors = list(_validate_entry(name, entry))
        for key, message in errors:
            line = document.get_line(name, key)
            problems.append(Problem(MANIFEST_PATH, line, "error", "dataset", f"{name}: {message}"))
        if not errors:
            datasets[name] = _create_dataset(name, entry, document.get_line(name, "source"))
    return Manifest(datasets, tuple(problems))


def _validate_entry(name: str, entry: Any) -> Iterator[tuple[str, str]]:
    """Yield the key and message of each error in `entry`."""
    if not _NAME.fullmatch(name):
        yield "", "a dataset's name may have only letters, digits, `_`, `.` and `-`. Rename it."
    if not isinstance(entry, dict):
        yield "", "expected the keys url, sha256, license and source, indented below the name."
        return
    for key in (key for key in entry if key not in _EXPECTED_BY_KEY):
        suggestion = format_suggestion(key, _EXPECTED_BY_KEY)
        yield key, f"unknown key `{key}`: expected {', '.join(_EXPECTED_BY_KEY)}.{suggestion}"
    for key, expected in _EXPECTED_BY_KEY.items():
        value = entry.get(key)
        if value is None:
            if key != "file":
                yield key, f"`{key}` is missing. Add {expected}."
        elif not isinstance(value, str) or not _is_valid_value(key, value.strip()):
            yield key, f"invalid `{key}` {value!r}: expected {expected}."


def _is_valid_value(key: str, value: str) -> bool:
    if key == "url":
        from urllib.parse import urlsplit  # every look-up imports this module

        try:
            address = urlsplit(value)
        except ValueError:
            return False
        return address.scheme in ("http", "https") and bool(address.hostname)
    pattern = {"sha256": _DIGEST, "file": _FILE_NAME}.get(key)
    return bool(pattern.fullmatch(value) if pattern else value)


def _create_dataset(name: str, entry: dict[str, str | None], source_line: int) -> Dataset:
    from urllib.parse import unquote, urlsplit

    values = {key: value.strip() for key, value in entry.items() if value}
    file_name = values.get("file") or unquote(urlsplit(values["url"]).path.rpartition("/")[2])
    return Dataset(
        name,
        values["url"],
        values["sha256"][-64:].lower(),
        values["license"],
        values["source"],
        file_name if _FILE_NAME.fullmatch(file_name) else name,
        source_line,
    )
