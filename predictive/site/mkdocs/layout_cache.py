"""The layout of a base, which MkDocs builds again only after one of its inputs has changed."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from predictive.filesystem import DERIVED_DIRECTORY_NAME, write_atomic
from predictive.hashing import compute_digest
from predictive.site.allow_list import find_private_paths
from predictive.site.code_version import compute_build_version
from predictive.site.layout import Layout
from predictive.site.mkdocs.default_config import CONFIG_FILE_NAMES, SITE_URL_VARIABLE
from predictive.site.tree_state import hash_files

MAX_CACHED_BYTES = 50_000_000

_CACHE_PATH = f"{DERIVED_DIRECTORY_NAME}/layout"


class _StoredLayout(NamedTuple):
    directories: list[str]
    input_digest: str
    layout: Layout


def find_cached_layout(root: Path) -> Layout | None:
    """Return the stored layout of the base at `root`, if its inputs are unchanged."""
    with suppress(OSError, ValueError):
        checksum, _, data = (root / _CACHE_PATH).read_bytes().partition(b"\n")
        if checksum.decode() == compute_digest(data):
            stored = msgspec.msgpack.decode(data, type=_StoredLayout, dec_hook=_decode_path)
            if stored.input_digest == _hash_inputs(root, stored.directories):
                return stored.layout
    return None


def load_layout(root: Path) -> Layout:
    """Return `build_layout(root)`, from the cache if its inputs are known and unchanged."""
    if layout := find_cached_layout(root):
        return layout
    from predictive.site.mkdocs.layout_builder import build_layout, find_input_directories

    directories = find_input_directories(root)
    input_digest = directories and _hash_inputs(root, directories)
    layout = build_layout(root)
    is_small = sum(map(len, layout.files.values())) <= MAX_CACHED_BYTES
    # The inputs are hashed twice, in case one was edited while MkDocs read it.
    if is_small and directories == find_input_directories(root) and directories:
        with suppress(OSError, UnicodeError):
            if input_digest == (current_digest := _hash_inputs(root, directories)):
                stored = _StoredLayout(directories, current_digest, layout)
                data = msgspec.msgpack.encode(stored, enc_hook=str)
                checksum = f"{compute_digest(data)}\n".encode()
                write_atomic(root / _CACHE_PATH, checksum + data, durable=False)
    return layout


def _decode_path(_: type, text: str) -> Path:
    return Path(text)


def _hash_inputs(root: Path, directories: list[str]) -> str:
    paths = [
        Path(os.path.relpath(parent, root), name).as_posix()
        for directory in directories
        for parent, _, names in os.walk(root / directory, followlinks=True)
        for name in names
    ]
    paths = sorted({*CONFIG_FILE_NAMES, *paths})
    inputs = (
        compute_build_version(),
        os.environ.get(SITE_URL_VARIABLE),
        root,
        [(root / directory).is_dir() for directory in directories],
        [os.path.realpath(root / path) for path in paths],
        hash_files(root, paths),
        sorted(find_private_paths(root, paths)),
    )
    return compute_digest(ascii(inputs))
