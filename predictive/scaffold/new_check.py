"""The `new check` command: create a check stub, whose verdict is `error` until implemented."""

import keyword
import re
import textwrap
import unicodedata
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import chain, count
from typing import Any

from predictive.checks.discovery import discover_checks
from predictive.errors import PredictiveError
from predictive.intake.bibliography.work import collapse_whitespace
from predictive.records.catalog import Catalog
from predictive.records.types import get_record_id
from predictive.transaction import acquire_write_lock, create_files

_CHECK_TEMPLATE = '''\
from predictive import Run, above, check


{comment}
@check(
    "{target}",
    # TODO: bound the mean of each measure as the claim predicts. Do so before the first run.
    predicts={{"outcome": above(0.5)}},
    # TODO: set parameters under which the prediction must fail.
    control={{"effect": False}},
    seeds=256,
    # TODO: name each measure and parameter for the site's readers, with a noun phrase.
    labels={{"outcome": "runs that succeed", "effect": "effect"}},
)
def {name}(run: Run, effect: bool = True):
    """TODO: describe the simulation, and why these bounds follow from the claim."""
    # Simulate run.n independent replicates, drawing only from run.rng. Return one value per
    # replicate, preferably a boolean: return {{"outcome": succeeded}}
    raise NotImplementedError("This check is unfinished: implement its simulation in {path}.")
'''
_VALID_NAME = re.compile(r"[a-z][a-z0-9_]{0,79}")
_RESERVED_NAMES = ("above", "check", "conftest", "reproduce")
_STOP_WORDS = frozenset({"a", "an", "and", "by", "in", "is", "of", "on", "the", "to", "with"})


@dataclass(frozen=True)
class NewCheckResult:
    """A new check `name`, whose target is the record or part `id`."""

    id: str
    path: str
    name: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def new_check(catalog: Catalog, target: str, *, name: str | None = None) -> NewCheckResult:
    """Write `checks/NAME.py`. By default, `name` is derived from the statement of `target`."""
    return create_check_file(catalog, target, _render_stub, name=name)


def create_check_file(
    catalog: Catalog,
    target: str,
    render_source: Callable[[str, str, str], str],
    *,
    name: str | None,
    name_source: str = "",
) -> NewCheckResult:
    """Write `render_source(target_id, statement, name)` to `checks/NAME.py`.

    Without a `name`, an unused one is derived from `name_source`, or else from the statement.
    """
    target_id = catalog.require_id(target)
    header = catalog.get_header(get_record_id(target_id))
    if header.kind == "NOTE" and target_id == header.id:
        example_id = header.parts[0].id if header.parts else f"{target_id}#C1"
        raise PredictiveError(
            f"Invalid `target` {target_id}: a reading has one verdict per row. "
            f"Pass a row id, such as {example_id}."
        )
    part_statements = (part.statement for part in header.parts if part.id == target_id)
    statement = next(part_statements, header.statement)
    if name is not None and not _is_valid_name(name):
        raise PredictiveError(
            f"Invalid `name` {name!r}: expected up to 80 lowercase letters, digits and "
            "underscores, starting with a letter, other than a Python keyword or "
            f"{', '.join(_RESERVED_NAMES)}."
        )
    with acquire_write_lock(catalog.root):
        existing_names = {check.function_name.lower() for check in discover_checks(catalog.root)[0]}
        existing_names |= {path.stem.lower() for path in catalog.root.glob("checks/*")}
        if name in existing_names:
            raise PredictiveError(f"A check or file named {name!r} exists. Pass another `name`.")
        stem = name or _derive_name(name_source or statement)
        candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
        name = next(candidate for candidate in candidates if candidate not in existing_names)
        path = f"checks/{name}.py"
        create_files(catalog.root, {path: render_source(target_id, statement, name).encode()})
    return NewCheckResult(target_id, path, name)


def _render_stub(target_id: str, statement: str, name: str) -> str:
    comment = textwrap.fill(
        collapse_whitespace(statement), 100, initial_indent="# ", subsequent_indent="# "
    )
    path = f"checks/{name}.py"
    return _CHECK_TEMPLATE.format(comment=comment, target=target_id, name=name, path=path)


def _is_valid_name(name: str) -> bool:
    is_reserved = keyword.iskeyword(name) or name in _RESERVED_NAMES
    return bool(_VALID_NAME.fullmatch(name)) and not is_reserved


def _derive_name(statement: str) -> str:
    """Join the first words of `statement`. The id is unsuitable, since a temporary id changes."""
    ascii_text = unicodedata.normalize("NFKD", statement.lower()).encode("ascii", "ignore").decode()
    words = [word for word in re.findall(r"[a-z0-9]+", ascii_text) if word not in _STOP_WORDS]
    name = "_".join(words[:5])[:60]
    if _is_valid_name(name) and not name.startswith("test"):
        return name
    return f"claim_{name}".rstrip("_")
