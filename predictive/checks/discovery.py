"""Find a base's checks by parsing their files. No check code runs."""

import ast
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from predictive.checks.cache.file_store import FileStore
from predictive.checks.core.declaration import (
    BASES,
    DEFAULT_TIMEOUT,
    RERUN_POLICIES,
    STUDY_BASIS,
    CheckDefinition,
    format_rival_name,
)
from predictive.diagnostics import Problem
from predictive.filesystem import is_inside
from predictive.hashing import compute_digest, hash_source_tree

MAX_SOURCE_BYTES = 5_000_000
_MAX_TIMEOUT_SECONDS = 1e6

type _NodesByType = dict[type[ast.AST], list[Any]]
type FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


def discover_checks(root: Path) -> tuple[list[CheckDefinition], list[Problem]]:
    """Return every check under `checks/`, ordered by file and line, and the files' problems."""
    definitions: dict[str, CheckDefinition] = {}
    first_by_function: dict[str, CheckDefinition] = {}
    problems: list[Problem] = []
    store = FileStore(root, "outlines")
    version = compute_digest(Path(__file__).read_bytes()) + hash_source_tree(["checks/core"])
    version += sys.version  # another Python may reject the syntax
    for file in _list_files(root / "checks"):
        path = file.relative_to(root).as_posix()
        try:
            items = _scan_cached(store, version, path, _read_source(root, file))
        except (OSError, ValueError) as error:
            if not _is_helper(path):
                message = f"Cannot read this file: {error}."
                problems.append(Problem(path, 1, "error", "check-file", message))
            continue
        for item in items:
            if isinstance(item, Problem):
                problems.append(item)
                continue
            # Each check has a file in the lock, and file systems may ignore letter case.
            first = first_by_function.setdefault(item.function_name.casefold(), item)
            if (first.path, first.line) != (path, item.line):
                message = (
                    f"{first.path}:{first.line} also has a check named {first.function_name}. "
                    "Rename one."
                )
                problems.append(Problem(path, item.line, "error", "duplicate-check", message))
            if first.path == path:  # Python keeps the later definition
                definitions[item.name] = item
    return list(definitions.values()), list(dict.fromkeys(problems))


def _list_files(directory: Path) -> list[Path]:
    files = []
    for parent, directories, names in directory.walk():
        directories[:] = [name for name in directories if name[0] != "." and name != "__pycache__"]
        for path in (parent / name for name in names if name[0] != "."):
            # A link to a directory is not followed. It is listed so that it is reported.
            if path.suffix == ".py" or (path.name[0] != "_" and any(_glob_link(path))):
                files.append(path)
    return sorted(files, key=Path.as_posix)


def _glob_link(path: Path) -> Iterator[Path]:
    return path.glob("[!_]*.py") if path.is_symlink() else iter(())


def _is_helper(path: str) -> bool:
    """Return True for a file whose name starts with an underscore, which defines no checks."""
    return path.rpartition("/")[2].startswith("_")


def _read_source(root: Path, file: Path) -> bytes:
    if file.is_dir():
        raise ValueError("it links to a directory, which is not searched. Move the directory here")
    if not is_inside(root, file):
        raise ValueError("it links outside the base")
    if not file.is_file() or file.stat().st_size > MAX_SOURCE_BYTES:
        raise ValueError(f"it must be a regular file of at most {MAX_SOURCE_BYTES:,} bytes")
    return file.read_bytes()


def _scan_cached(
    store: FileStore, version: str, path: str, source: bytes
) -> list[CheckDefinition] | list[CheckDefinition | Problem]:
    digest = (version + compute_digest(source)).encode()
    if (cached := store.read_bytes(path)) and cached.startswith(digest):
        return msgspec.json.decode(cached[len(digest) :], type=list[CheckDefinition])
    items = list(_scan_source(path, source))
    if not any(isinstance(item, Problem) for item in items):
        store.write_bytes(path, digest + msgspec.json.encode(items))
    return items


def _scan_source(path: str, source: bytes) -> Iterator[CheckDefinition | Problem]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, path)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if not _is_helper(path):
            message = f"Python cannot parse this file: {getattr(error, 'msg', error)}."
            yield Problem(path, getattr(error, "lineno", 1) or 1, "error", "check-syntax", message)
        return
    nodes: _NodesByType = defaultdict(list)
    for node in ast.walk(tree):
        nodes[type(node)].append(node)
    study_names = _find_decorator_names(nodes, "reproduce")
    imported_names = _find_decorator_names(nodes, "check") | study_names
    names = imported_names
    if not _is_helper(path):  # a missing import is then reported when the check runs
        study_names = {"reproduce", "predictive.reproduce", *study_names}
        names = {"check", "predictive.check", *imported_names, *study_names}
    has_sources = any(keyword.arg == "source" for keyword in nodes[ast.keyword])
    all_decorators: set[ast.AST] = set()
    functions = (*nodes[ast.FunctionDef], *nodes[ast.AsyncFunctionDef])
    for node in sorted(functions, key=lambda function: function.lineno):
        decorators = [d for d in node.decorator_list if _get_callee_name(d) in names]
        all_decorators.update(decorators)
        if not decorators or (_is_helper(path) and not node.col_offset):
            continue
        try:
            is_study = _get_callee_name(decorators[0]) in study_names
            yield from _build_definitions(
                path, node, decorators, is_study=is_study, has_sources=has_sources
            )
        except ValueError as error:
            message = f"{node.name}: {error}"
            yield Problem(path, decorators[0].lineno, "error", "check-declaration", message)
    callees = {item.func if isinstance(item, ast.Call) else item for item in all_decorators}
    # A reference that is not a call, as in `partial(check, ...)`, may be to a local variable.
    called = {call.func for call in nodes[ast.Call]}
    variables = {argument.arg for argument in nodes[ast.arg]}
    variables |= {name.id for name in nodes[ast.Name] if isinstance(name.ctx, ast.Store)}
    for use in (*nodes[ast.Name], *nodes[ast.Attribute]):
        name = _get_callee_name(use)
        is_reference = use in called or name not in variables
        if name in imported_names and is_reference and use not in callees:
            message = (
                f"`{name}` is used here, but only a decorator on a top-level function defines a "
                "check. To run one function for several targets, give it a dict of rivals."
            )
            yield Problem(path, use.lineno, "error", "check-declaration", message)


def _get_callee_name(node: ast.expr) -> str:
    callee = node.func if isinstance(node, ast.Call) else node
    if isinstance(callee, ast.Attribute) and isinstance(callee.value, ast.Name):
        return f"{callee.value.id}.{callee.attr}"
    return callee.id if isinstance(callee, ast.Name) else ""


def _find_decorator_names(nodes: _NodesByType, decorator: str) -> set[str]:
    """Return the names under which a file imports `decorator` from this package."""
    names = set()
    for node in (*nodes[ast.ImportFrom], *nodes[ast.Import]):
        if isinstance(node, ast.ImportFrom) and node.module == "predictive":
            names |= {a.asname or decorator for a in node.names if a.name in (decorator, "*")}
        elif isinstance(node, ast.Import):
            aliases = (a.asname or a.name for a in node.names if a.name == "predictive")
            names |= {f"{alias}.{decorator}" for alias in aliases}
    return names


def _build_definitions(
    path: str, node: FunctionNode, decorators: list[ast.expr], *, is_study: bool, has_sources: bool
) -> list[CheckDefinition]:
    """Return the check that `node` defines, or one for each rival. Raises `ValueError`."""
    if node.col_offset or isinstance(node, ast.AsyncFunctionDef):
        raise ValueError("a check must be a plain function at the top level of its file.")
    call = decorators[0]
    if len(decorators) > 1 or not isinstance(call, ast.Call):
        raise ValueError(
            'write one @reproduce("ID" or ["ID", ...], directory=..., outputs=...).'
            if is_study
            else 'write one @check("ID" or ["ID", ...], predicts=..., control=...).'
        )
    options = {keyword.arg: keyword.value for keyword in call.keywords}
    argument = call.args[0] if call.args else options.get("targets")
    if isinstance(argument, ast.Dict):
        if is_study:
            raise ValueError("a study has no rivals. Give one target, or a list.")
        targets = [_evaluate_literal(key) for key in argument.keys]
    else:
        targets = _evaluate_literal(argument)
    targets = [targets] if isinstance(targets, str) else targets
    if not isinstance(targets, list | tuple) or {type(target) for target in targets} != {str}:
        raise ValueError('the target must be a literal: "CLAIM-1", or a list or dict of such.')
    targets_by_name = {node.name: tuple(dict.fromkeys(targets))}
    if isinstance(argument, ast.Dict):
        targets_by_name = {format_rival_name(node.name, target): (target,) for target in targets}
        if len(targets_by_name) < len(targets):
            raise ValueError("two rivals have the same target. Give each a part of its own.")
    timeout = _evaluate_literal(options.get("timeout"))
    if not isinstance(timeout, int | float):
        timeout = DEFAULT_TIMEOUT
    return [
        CheckDefinition(
            name,
            path,
            node.decorator_list[0].lineno,
            check_targets,
            basis=STUDY_BASIS if is_study else _get_string_option(options, "basis", BASES),
            doc=(ast.get_docstring(node) or "").encode(errors="replace").decode(),
            end_line=node.end_lineno or node.lineno,
            timeout=float(min(timeout, _MAX_TIMEOUT_SECONDS)),
            phenomenon=_get_string_option(options, "phenomenon"),
            rerun=_get_string_option(options, "rerun", RERUN_POLICIES),
            sources=_list_sources(call) if has_sources else (),
        )
        for name, check_targets in targets_by_name.items()
    ]


def _list_sources(decorator: ast.Call) -> tuple[str, ...]:
    """Return the literal `source` of each call to `matches` in `decorator`."""
    values = (
        _evaluate_literal(keyword.value)
        for node in ast.walk(decorator)
        if isinstance(node, ast.Call) and _get_callee_name(node).rpartition(".")[2] == "matches"
        for keyword in node.keywords
        if keyword.arg == "source"
    )
    return tuple(dict.fromkeys(value for value in values if value and isinstance(value, str)))


def _get_string_option(
    options: dict[str | None, ast.expr], name: str, choices: tuple[str, ...] = ()
) -> Any:
    """Return an option that must be a string literal. The default is the first of `choices`."""
    if name not in options:
        return choices[0] if choices else ""
    value = _evaluate_literal(options[name])
    if not isinstance(value, str) or (choices and value not in choices):
        expected = f"one of {', '.join(map(repr, choices))}" if choices else "a record's id"
        raise ValueError(f"`{name}` must be a string literal: {expected}.")
    return value


def _evaluate_literal(node: ast.expr | None) -> Any:
    try:
        return node and ast.literal_eval(node)
    except ValueError, TypeError:
        return None
