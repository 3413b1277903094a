"""The Python API: `predictive.open(root)` returns a `Base`, with a method for each command.

Methods import their implementation when called, so that a command loads only the code it uses.
"""

import builtins
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from predictive.checks.cache.tracked_entries import delete_tracked_cache_files
from predictive.errors import PredictiveError
from predictive.formatting import format_suggestion
from predictive.records.catalog import Catalog
from predictive.records.root import find_root, is_root
from predictive.records.types import get_record_id

if TYPE_CHECKING:
    from predictive.checks.core.results import CheckResult
    from predictive.checks.datasets.download import DownloadCallback, FetchReport
    from predictive.checks.evaluate import RivalResults
    from predictive.checks.reports import AcceptResult, GateReport, SweepReport
    from predictive.checks.runner import ProgressCallback, RunOptions
    from predictive.checks.snapshot import Snapshot
    from predictive.intake.add import AddResult
    from predictive.intake.new_record import NewRecordResult
    from predictive.intake.renumber import RenumberResult
    from predictive.queries.changes import BaseDiff
    from predictive.queries.impact import Dependent
    from predictive.queries.summaries import RecordSummary
    from predictive.queries.validation import ValidationReport
    from predictive.queries.verdicts import VerdictIndex
    from predictive.queries.worklist import Worklist
    from predictive.scaffold.init import InitResult
    from predictive.scaffold.new_check import NewCheckResult
    from predictive.site.build import BuildResult

type Paths = Path | str | Iterable[Path | str]


def open(root: Path | str | None = None) -> Base:  # noqa: A001
    """Open the base at `root`; by default, the nearest one at or above the working directory."""
    return Base(find_root(root))


def init(folder: Path | str, *, example: bool = False) -> Base:
    """Create a base in `folder`, or add checks, a site and CI to a Luria record there.

    No existing file is modified. With `example`, copy in the shipped records and checks.
    """
    return Base(scaffold_base(folder, example=example).root)


def scaffold_base(directory: Path | str | None = None, *, example: bool = False) -> InitResult:
    """Run `init` in `directory`, and return the files that were written and kept.

    The default is the working directory, which must not be a subdirectory of a base.
    """
    from predictive.scaffold.init import init
    from predictive.site.mkdocs.default_config import find_config_path, render_default_site_files

    root = Path(directory or ".").resolve()
    is_implicit_new_root = directory is None and not is_root(root)
    if is_implicit_new_root and (outer_root := next(filter(is_root, root.parents), None)):
        raise PredictiveError(
            f"The working directory is inside the base {outer_root}. Run `predictive init` there, "
            "or `predictive init .` to create a separate base here."
        )
    site_files = render_default_site_files(root.name, find_config_path(root).name)
    return init(root, example=example, site_files=site_files)


class Base:
    """A knowledge base, as `open` and `init` return it.

    Every method reads the current files, and raises `PredictiveError` where its command exits with
    status 2.

    The methods that run checks share these keywords. `jobs` is the number of worker processes, and
    `scheduler` the address of a Dask scheduler. `progress(completed_count, total_count, result)` is
    called with `result=None` at the start of each stage (checks, then sweeps), and then with each
    result as it completes.
    """

    def __init__(self, root: Path) -> None:
        self.root = root

    def __repr__(self) -> str:
        return f"predictive.open({str(self.root)!r})"

    def open_catalog(self) -> Catalog:
        """Load the records, for repeated lookups without rescanning the files."""
        delete_tracked_cache_files(self.root)
        return Catalog.open(self.root)

    def standings(self) -> VerdictIndex:
        """Load the records with their verdicts and the latest result of each check."""
        from predictive.queries.verdicts import VerdictIndex

        return VerdictIndex(self.create_snapshot())

    def create_snapshot(self, *, allow_lock_conflicts: bool = False) -> Snapshot:
        """Return a view that loads the records, the check definitions and the lock once each."""
        from predictive.checks.snapshot import Snapshot

        delete_tracked_cache_files(self.root)
        return Snapshot(self.root, allow_lock_conflicts=allow_lock_conflicts)

    # Queries

    def validate(self, *paths: Paths) -> ValidationReport:
        """Find every problem, or only those in the files and directories `paths`."""
        from predictive.queries.validation import validate_base

        return validate_base(
            self.create_snapshot(), _flatten_arguments(paths), check_quotations=True
        )

    def show(self, id: str) -> Mapping[str, Any]:  # noqa: A002
        """Summarize the record `id`, the record that contains the part `id`, or the check `id`.

        The result has the keys of `predictive show --json`.
        """
        from predictive.queries.check_summaries import find_named_checks, summarize_named_checks
        from predictive.queries.summaries import summarize_records

        index = self.standings()
        if reports := find_named_checks(index, id):
            return summarize_named_checks(id, reports)
        return next(summarize_records(index, [get_record_id(index.catalog.require_id(id))]))

    def list(
        self,
        *,
        kind: str | Sequence[str] = (),
        status: str | Sequence[str] = (),
        tag: str | Sequence[str] = (),
        verdict: str | Sequence[str] = (),
        at_risk: bool | None = None,
        stale: bool | None = None,
        contested: bool | None = None,
        where: Mapping[str, str | Sequence[str]] | None = None,
    ) -> builtins.list[RecordSummary]:
        """Summarize the records that pass all filters. A filter with several values matches any.

        `where` filters by any field, as in `{"line": "habit"}`. `at_risk`, `stale` and `contested`
        select the records in that state if True, and the others if False. Each item is a dict with
        the keys of `show`.
        """
        from predictive.queries.summaries import summarize_records

        index, record_ids = self.select_records(
            kind=kind,
            status=status,
            tag=tag,
            verdict=verdict,
            at_risk=at_risk,
            stale=stale,
            contested=contested,
            where=where,
        )
        return [*summarize_records(index, record_ids)]

    def select_records(self, **filters: Any) -> tuple[VerdictIndex, builtins.list[str]]:
        """Return the ids that pass the `filters` of `list`, without loading their fields."""
        from predictive.queries.filters import filter_records

        index = self.standings()
        return index, filter_records(index, **filters)

    def search(self, text: str, *, limit: int = 20) -> builtins.list[dict[str, Any]]:
        """Find at most `limit` records and journal entries with every word of `text`, best first.

        Each item has the keys of `show`, and `excerpt`. An entry's `kind` is "journal".
        """
        from predictive.queries.search import search_base

        return search_base(self.standings(), text, limit=limit)

    def impact(self, id: str) -> builtins.list[Dependent]:  # noqa: A002
        """List the records that depend on the record or part `id` at any depth, nearest first."""
        from predictive.queries.impact import find_dependents

        return find_dependents(self.standings(), id)

    def worklist(self, *, limit: int | None = None) -> Worklist:
        """List what needs attention: promotions, blockers, inversions, overdue and unchecked.

        With `limit`, each list has at most that many items.
        """
        from predictive.queries.worklist import build_worklist

        if limit is not None and limit < 1:
            raise PredictiveError(f"Invalid `limit` {limit}: expected 1 or more, or None.")
        return build_worklist(self.standings(), limit=limit)

    def diff(self, ref: str) -> BaseDiff:
        """Compare the working tree with the git branch, tag or commit `ref`."""
        from predictive.queries.diff import compute_diff

        return compute_diff(self.create_snapshot(), ref)

    def export(self, file: Path | str, *, force: bool = False) -> int:
        """Write `file` as `.json`, `.csv`, `.sqlite`, `.bib`, `.tex` or `.yml`.

        Return the number of records exported. `.tex` and `.yml` are for papers, and refuse outdated
        results. Unless `force`, an existing `file` is replaced only if it is a previous export.
        """
        from predictive.export import export_base

        return export_base(self.standings(), Path(file), force=force)

    def json_schema(self, kind: str | None = None) -> dict[str, Any]:
        """Return the JSON Schema of the front matter of `kind`; by default, of any kind."""
        from predictive.records.schema.loader import load_schema
        from predictive.records.schema.pydantic_models import build_json_schema

        schema = load_schema(self.root)
        if kind and kind.upper() not in schema.kinds:
            raise PredictiveError(
                f"Invalid `kind` {kind!r}: expected one of {', '.join(schema.kinds)}."
                f"{format_suggestion(kind, schema.kinds)}"
            )
        return build_json_schema(schema, kind and kind.upper())

    # Checks and the site

    def fetch(
        self, *names: str | Iterable[str], progress: DownloadCallback | None = None
    ) -> FetchReport:
        """Download and verify the datasets in `names` (default: all) that are not yet present.

        `progress(name, received_byte_count, total_byte_count)` is called during each download.
        """
        from predictive.checks.datasets.download import fetch_datasets

        return fetch_datasets(self.root, _flatten_arguments(names), progress)

    def check(
        self,
        *names: str | Iterable[str],
        force: bool = False,
        seed: int | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: ProgressCallback | None = None,
    ) -> GateReport:
        """Run the outdated checks among `names` (default: all) and compare them with the lock.

        `names` are check names, check files, record ids or part ids. With `force`, up-to-date
        checks run too. A `seed` other than the lock's bypasses the cache.
        """
        from predictive.checks.operations import run_gate

        snapshot = self.create_snapshot()
        options = _create_run_options(
            snapshot, force=force, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress
        )
        return run_gate(snapshot, options, _flatten_arguments(names))

    def evaluate(
        self, check: str | Callable[..., Any], /, **params: Any
    ) -> CheckResult | RivalResults:
        """Run `check` in this process with `params`, and write neither the lock nor the cache.

        `check` is a check's name, its target, or a decorated function. A function with rivals gives
        a result for each target. Unless the function has such a parameter, `seed` sets the master
        seed, and `seeds` the number of replicates.
        """
        from predictive.checks.evaluate import evaluate_check

        return evaluate_check(self.create_snapshot(), check, params)

    def accept(
        self,
        *names: str | Iterable[str],
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: ProgressCallback | None = None,
    ) -> AcceptResult:
        """Rerun the checks in `names` (default: all) and write their verdicts to the lock."""
        from predictive.checks.operations import accept_checks

        snapshot = self.create_snapshot(allow_lock_conflicts=True)
        options = _create_run_options(snapshot, jobs=jobs, scheduler=scheduler, progress=progress)
        return accept_checks(snapshot, options, _flatten_arguments(names))

    def sweep(
        self,
        *names: str | Iterable[str],
        force: bool = False,
        seed: int | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: ProgressCallback | None = None,
    ) -> SweepReport:
        """Sweep the checks in `names` (default: all) over their `vary` ranges.

        `names`, `force` and `seed` are as in `check`.
        """
        from predictive.checks.operations import sweep_checks

        snapshot = self.create_snapshot()
        options = _create_run_options(
            snapshot, force=force, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress
        )
        return sweep_checks(snapshot, options, _flatten_arguments(names))

    def build(
        self,
        *,
        quick: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: ProgressCallback | None = None,
    ) -> BuildResult:
        """Validate, check, sweep (unless `quick`) and write the site."""
        from predictive.site.build import build_site
        from predictive.site.mkdocs.layout_cache import load_layout

        snapshot = self.create_snapshot()
        options = _create_run_options(snapshot, jobs=jobs, scheduler=scheduler, progress=progress)
        return build_site(snapshot, load_layout(self.root), options, quick=quick)

    def serve(
        self, *, port: int = 8000, jobs: int | None = None, log: Callable[[str], None] = print
    ) -> None:
        """Serve the site on the loopback `port` and update it after edits, until interrupted.

        `log` receives each status message.
        """
        from predictive.site.server.app import serve_site

        delete_tracked_cache_files(self.root)
        serve_site(self.root, port=port, jobs=jobs, log=log)

    @staticmethod
    def docs(page: str | None = None) -> str:
        """Return the Markdown of the manual's `page`; by default, the list of pages."""
        from predictive.scaffold.manual import read_manual

        return read_manual(page)

    # Intake

    def add(
        self,
        *sources: Paths,
        paper: str | None = None,
        title: str | None = None,
        fields: Mapping[str, Any] | None = None,
        encoding: str = "utf-8",
        dry_run: bool = False,
    ) -> AddResult:
        """Import `sources` atomically: PDFs, notes, bibliographies, directories and identifiers.

        Args:
            *sources: Paths, DOIs and arXiv ids, or iterables of them.
            paper: The work that the readings are about: its id, citation key, DOI or arXiv id.
            title: The title of the only reading.
            fields: Front matter to set in each record that is created from a source.
            encoding: The encoding of the text files.
            dry_run: Whether to return the result without writing anything.
        """
        from predictive.intake.add import add

        return add(
            self.open_catalog(),
            _flatten_arguments(sources),
            paper=paper,
            title=title,
            fields=fields,
            encoding=encoding,
            dry_run=dry_run,
        )

    def new(
        self, kind: str, title: str, *, front_matter: Mapping[str, Any] | None = None, **fields: Any
    ) -> NewRecordResult:
        """Create a valid record of `kind` with `fields`.

        `front_matter` also accepts the fields whose names collide with a parameter.
        """
        from predictive.intake.new_record import new

        return new(self.open_catalog(), kind, title, fields={**(front_matter or {}), **fields})

    def new_check(self, target: str, *, name: str | None = None) -> NewCheckResult:
        """Create a stub check of the record or part `target`, in `checks/NAME.py`.

        By default, `name` is derived from the wording of `target`.
        """
        from predictive.scaffold.new_check import new_check

        return new_check(self.open_catalog(), target, name=name)

    def new_study(
        self,
        target: str,
        *,
        directory: Path | str,
        run: str | Sequence[str | Sequence[str]],
        outputs: str | Sequence[str],
        tolerance: float = 0,
        name: str | None = None,
    ) -> NewCheckResult:
        """Create the `@reproduce` function of the study in `directory`, for `target`.

        `run` is a command line, or a list of them. `outputs` and `tolerance` are as in `reproduce`.
        `name` is that of the function and its file.
        """
        from predictive.scaffold.new_study import new_study

        return new_study(
            self.open_catalog(),
            target,
            directory=directory,
            commands=_flatten_arguments([run]),
            outputs=_flatten_arguments([outputs]),
            tolerance=tolerance,
            name=name,
        )

    def promote(
        self,
        target: str,
        *,
        title: str | None = None,
        front_matter: Mapping[str, Any] | None = None,
        **fields: Any,
    ) -> NewRecordResult:
        """Create a claim from a reading's row `target`, or a question from its open question.

        `front_matter` and `fields` are as in `new`.
        """
        from predictive.intake.promote import promote

        fields = {**(front_matter or {}), **fields}
        return promote(self.open_catalog(), target, title=title, fields=fields)

    def renumber(self, *, dry_run: bool = False) -> RenumberResult:
        """Replace temporary ids with numbered ones, in file names, links, checks and the lock.

        With `dry_run`, return the new ids without writing anything.
        """
        from predictive.intake.renumber import renumber

        return renumber(self.open_catalog(), dry_run=dry_run)


def _create_run_options(
    snapshot: Snapshot,
    *,
    force: bool = False,
    seed: int | None = None,
    jobs: int | None,
    scheduler: str | None,
    progress: ProgressCallback | None,
) -> RunOptions:
    """Create the options of one command. Only the lock's seed, the default, uses the cache."""
    from predictive.checks.runner import RunOptions

    seed = snapshot.lock.seed if seed is None else seed
    return RunOptions(
        seed=seed,
        use_cache=seed == snapshot.lock.seed,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )


def _flatten_arguments(arguments: Iterable[Any]) -> list[Any]:
    """Expand each iterable in `arguments`, such as a list or a glob, into its items."""
    return [
        item
        for argument in arguments
        for item in ([argument] if isinstance(argument, str | Path) else argument)
    ]
