"""A cache of the base's schema, so that a look-up neither parses YAML nor imports its parser."""

import io
import os
import pickle
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, override

from predictive.filesystem import (
    DERIVED_DIRECTORY_NAME,
    UNRELIABLE_SIGNATURE,
    compute_stat_signature,
    ensure_derived_directory,
    write_atomic,
)
from predictive.hashing import DIGEST_LENGTH, compute_digest, hash_source_tree
from predictive.records.root import DEVLOG_DIRECTORY, LURIA_CONFIG_NAMES, SCHEMA_PATHS
from predictive.records.schema import definitions
from predictive.records.schema.definitions import Schema

_CACHE_NAME = "schema.pickle"


class _SchemaUnpickler(pickle.Unpickler):
    """An unpickler that can create only the schema's data types, so that it runs no other code."""

    @override
    def find_class(self, module_name: str, global_name: str, /) -> Any:
        value = vars(definitions).get(global_name)
        if not isinstance(value, type) or value.__module__ != definitions.__name__:
            raise pickle.UnpicklingError(f"{module_name}.{global_name} is not a schema type.")
        return value


def load_cached_schema(root: Path) -> Schema:
    """Return `load_schema(root)`, from the cache if none of its inputs has changed."""
    stamp = _compute_stamp(root)
    with suppress(OSError, pickle.UnpicklingError):
        content = (root / DERIVED_DIRECTORY_NAME / _CACHE_NAME).read_bytes()
        checksum, payload = content[:DIGEST_LENGTH], content[DIGEST_LENGTH:]
        if stamp and checksum == compute_digest(stamp + payload).encode():
            cached: Schema = _SchemaUnpickler(io.BytesIO(payload)).load()
            return cached
    from predictive.records.schema.loader import load_schema

    schema = load_schema(root)
    if stamp and not schema.has_sidecar_files:
        _ = schema.parsing_digest  # a cached property, which is stored too
        payload = pickle.dumps(schema)
        content = compute_digest(stamp + payload).encode() + payload
        with suppress(OSError):  # the base may be read-only
            write_atomic(ensure_derived_directory(root) / _CACHE_NAME, content, durable=False)
    return schema


def _compute_stamp(root: Path) -> bytes | None:
    """Return a stamp of the inputs of `load_schema`, or None if one has just been written."""
    start_ns = time.time_ns()
    signatures = {
        (path, os.path.realpath(root / path)): compute_stat_signature(
            os.stat(root / path), start_ns
        )
        for path in (*LURIA_CONFIG_NAMES, *SCHEMA_PATHS)
        if os.path.exists(root / path)
    }
    if UNRELIABLE_SIGNATURE in signatures.values():
        return None
    inputs = signatures, os.path.isdir(root / DEVLOG_DIRECTORY), hash_source_tree(["records"])
    return ascii(inputs).encode()
