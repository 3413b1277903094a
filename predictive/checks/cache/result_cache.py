"""The cache of results and sweeps. An entry is reused only while its dependencies are unchanged."""

import json
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from predictive.checks.cache.dependency import Dependency
from predictive.checks.cache.file_store import FileStore
from predictive.checks.cache.fingerprints import Fingerprinter, describe_dependency_change
from predictive.checks.cache.provenance import mask_names
from predictive.checks.core.declaration import CheckDefinition
from predictive.checks.core.results import CheckResult, Sweep
from predictive.hashing import hash_source_tree

# The packages whose code contributes to every result, whatever the check imports.
ENGINE_DIRECTORIES = ("checks", "stats")

_MAX_DESCRIBED_CHANGE_COUNT = 3


@dataclass(frozen=True)
class CacheLookup[Value: (CheckResult, Sweep)]:
    """The result of a cache lookup.

    Attributes:
        value: the cached value, if all its traced dependencies are unchanged.
        rerun_reason: why the value must be recomputed; empty if it can be reused.
        has_nonportable_change: whether a dependency changed that the lock cannot record: a file
            that is outside the base or git-ignored, a timestamp, or an environment variable.
    """

    value: Value | None
    rerun_reason: str
    has_nonportable_change: bool = False


@dataclass(frozen=True)
class CacheEntry[Value: (CheckResult, Sweep)]:
    """A value to store.

    Attributes:
        rerun_reason: if set, the value is displayed but never reused in place of a run.
        ignored_keys: the keys of the paths that git ignores.
        outside_keys: the keys of the other inputs that the lock cannot record.
    """

    value: Value
    fingerprints: Mapping[str, str]
    rerun_reason: str
    ignored_keys: Set[str]
    outside_keys: Set[str]


class ResultCache[Value: (CheckResult, Sweep)]:
    """The latest result or sweep of each check, with the fingerprints of its dependencies."""

    def __init__(
        self,
        fingerprinter: Fingerprinter,
        store_name: str,
        value_type: type[Value],
    ) -> None:
        self.fingerprinter = fingerprinter
        self._store = FileStore(fingerprinter.root, store_name)
        self._value_type: type[Value] = value_type
        self._engine_digest = hash_source_tree(ENGINE_DIRECTORIES).encode()

    def look_up_entry(
        self, definition: CheckDefinition, seed: int, *, is_private: bool = False
    ) -> CacheLookup[Value]:
        """Look up a check's value, which has its publishable form unless `is_private`."""
        if not (data := self._store.read_bytes(definition.name)):
            return CacheLookup(None, "no cached result")
        if not data.startswith(self._engine_digest):
            return CacheLookup(None, "Predictive changed")
        import msgspec  # workers import this module, and start sooner without it

        header, _, value_json = data[len(self._engine_digest) :].partition(b"\n")
        entry: dict[str, Any] = json.loads(header)
        if entry["path"] != definition.path:
            return CacheLookup(None, f"the check moved to {definition.path}")
        fingerprints = entry["fingerprints"]
        if changed_keys := self.fingerprinter.find_changed_keys(fingerprints):
            changed = [Dependency.from_key(key) for key in changed_keys]
            unlockable_keys = {*entry["ignored"], *entry["outside"]}
            has_nonportable_change = not unlockable_keys.isdisjoint(changed_keys)
            reason = self._describe_changes(changed, fingerprints)
            if not is_private:
                external_keys: list[str] = [d.key for d in changed if d.is_external]
                reason = mask_names(reason, [*entry["ignored"], *external_keys])
            return CacheLookup(None, reason, has_nonportable_change)
        if entry["seed"] != seed:
            return CacheLookup(None, "the seed changed")
        value = msgspec.json.decode(value_json, type=self._value_type)
        return CacheLookup(value if is_private else value.to_public(), entry["rerun_reason"])

    def load_unlocked_fingerprints(self, name: str) -> dict[str, str]:
        """Return the fingerprints of the git-ignored and outside inputs of the check `name`."""
        data = self._store.read_bytes(name) or b""
        if not data.startswith(self._engine_digest):
            return {}
        header = data[len(self._engine_digest) :].partition(b"\n")[0]
        entry: dict[str, Any] = json.loads(header)
        keys = {*entry["ignored"], *entry["outside"]}
        return {key: value for key, value in entry["fingerprints"].items() if key in keys}

    def save_entry(self, definition: CheckDefinition, entry: CacheEntry[Value]) -> None:
        """Store the engine's digest and a line of JSON, then the value, which is decoded last."""
        import msgspec

        header = {
            "seed": entry.value.seed,
            "path": definition.path,
            "fingerprints": entry.fingerprints,
            "ignored": list(entry.ignored_keys),
            "outside": list(entry.outside_keys),
            "rerun_reason": entry.rerun_reason,
        }
        value_json = msgspec.json.encode(entry.value.replace_run_info(cached=True))
        data = b"%s%s\n%s" % (self._engine_digest, json.dumps(header).encode(), value_json)
        self._store.write_bytes(definition.name, data)

    def load_current_values(
        self, definitions: Iterable[CheckDefinition], seed: int
    ) -> dict[str, Value]:
        """Return the up-to-date values of `definitions`, by check name."""
        return {
            definition.name: value
            for definition in definitions
            if (value := self.look_up_entry(definition, seed).value)
        }

    def _describe_changes(self, changed: list[Dependency], previous: Mapping[str, str]) -> str:
        descriptions = dict.fromkeys(
            describe_dependency_change(
                dependency, previous[dependency.key], self.fingerprinter.get_fingerprint(dependency)
            )
            for dependency in changed
        )
        text = ", ".join(list(descriptions)[:_MAX_DESCRIBED_CHANGE_COUNT])
        omitted_count = len(descriptions) - _MAX_DESCRIBED_CHANGE_COUNT
        return f"{text}, and {omitted_count} more" if omitted_count > 0 else text


def open_result_cache(fingerprinter: Fingerprinter) -> ResultCache[CheckResult]:
    return ResultCache(fingerprinter, "results", CheckResult)


def open_sweep_cache(fingerprinter: Fingerprinter) -> ResultCache[Sweep]:
    return ResultCache(fingerprinter, "sweeps", Sweep)


def load_cached_sweeps(
    root: Path, definitions: Iterable[CheckDefinition], *, seed: int
) -> dict[str, Sweep]:
    """Return the up-to-date sweeps of `definitions`, by check name, without running any."""
    return open_sweep_cache(Fingerprinter(root)).load_current_values(definitions, seed)
