"""Lock format 2: conversion between an entry and its TOML document, which `wire` defines."""

import math
from dataclasses import replace
from typing import Any, cast

import msgspec

from predictive.checks.core.declaration import DEFAULT_UNIT, Declaration, StudyDeclaration
from predictive.checks.core.results import (
    CheckResult,
    ConditionResult,
    RunInfo,
    Series,
    SeriesLine,
)
from predictive.checks.lockfile import wire
from predictive.checks.lockfile.entry import (
    FORMAT_VERSION,
    Integrity,
    LockEntry,
    Revision,
    create_damage_error,
    hash_json,
)
from predictive.stats.types import CellComparison, Estimate, Method, PublishedValue, Region

_COMMENT = "# `predictive accept` writes this file. Commit it, and do not edit it.\n"
_HEADER_COMMENT = """\
# The master seed of all checks. Their accepted results are in verdicts/, one file for each.
# `predictive accept` writes these files; commit them.
"""


def serialize_header(seed: int) -> str:
    return f"{_HEADER_COMMENT}version = {FORMAT_VERSION}\nseed = {seed}\n"


def serialize_entry(entry: LockEntry) -> str:
    """Return the TOML text of `entry`. Only an intact entry gets a matching checksum."""
    import tomli_w

    document = _prepare_for_toml(msgspec.to_builtins(_encode_entry(entry)))
    document["checksum"] = hash_json(document) if entry.integrity == "intact" else entry.integrity
    return _COMMENT + tomli_w.dumps(document)


def convert_toml_to_json(text: str) -> bytes:
    """Parse an entry's TOML and verify its checksum, which is the slow part of reading it.

    In the returned JSON, `checksum` is replaced by the entry's `Integrity`. Raises `ParseError`.
    """
    import tomli  # the compiled build of `tomllib`, which is about twice as fast

    try:
        document = tomli.loads(text)
        checksum = document.pop("checksum", None)
        failure = "merged" if checksum == "merged" else "edited"
        integrity = "intact" if checksum == hash_json(document) else failure
        return msgspec.json.encode(document | {"checksum": integrity})
    except tomli.TOMLDecodeError as error:
        raise create_damage_error(error.lineno, f"It is not TOML: {error.msg}.") from None
    except TypeError, ValueError, RecursionError:
        raise create_damage_error(1, "It has a value of an unsupported type or size.") from None


def decode_entry(data: bytes) -> LockEntry:
    """Return the entry in `data`, the output of `convert_toml_to_json`. Raises `ParseError`."""
    try:
        stored = msgspec.json.decode(data, type=wire.Entry)
    except msgspec.DecodeError as error:
        raise create_damage_error(1, f"{error}.") from None
    inputs = stored.inputs
    result = CheckResult(
        stored.name,
        _decode_declaration(stored),
        stored.verdict,
        stored.reason,
        stored.seed,
        _decode_condition(stored.main),
        tuple(map(_decode_condition, stored.controls)),
        stored.sample_size,
        stored.call_count,
        packages=inputs.packages,
        differences=stored.differences,
        run_info=RunInfo(
            used=inputs.fingerprints,
            ignored_digest=inputs.ignored_digest,
            generated=inputs.generated,
            untracked=inputs.untracked,
            outside=inputs.outside,
        ),
    )
    integrity = cast("Integrity", stored.checksum)
    phenomenon = stored.declaration.phenomenon
    entry = LockEntry(
        stored.file, result, stored.targets, stored.wording_version, phenomenon, integrity
    )
    revisions = tuple(
        Revision(term, before or None, entry.terms.get(term))
        for term, before in stored.first_accepted.items()
    )
    return replace(entry, revisions=revisions) if revisions else entry


def _prepare_for_toml(value: Any) -> Any:
    """Replace None by `nan`, and escape the surrogates that UTF-8 cannot encode."""
    if isinstance(value, dict):
        return {_prepare_for_toml(key): _prepare_for_toml(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_prepare_for_toml, value))
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    return math.nan if value is None else value


def _encode_entry(entry: LockEntry) -> wire.Entry:
    result, run_info = entry.result, entry.result.run_info
    assert result.main and result.verdict != "error"
    return wire.Entry(
        name=result.name,
        verdict=result.verdict,
        reason=result.reason,
        file=entry.path,
        seed=result.seed,
        sample_size=result.sample_size,
        call_count=result.call_count,
        differences=result.differences,
        wording_version=1 if entry.wording_version == 1 else 2,
        targets=dict(sorted(entry.wording_hashes.items())),
        first_accepted={revision.term: revision.before or "" for revision in entry.revisions},
        declaration=_encode_declaration(entry.declaration, entry.phenomenon),
        main=_encode_condition(result.main),
        controls=list(map(_encode_condition, result.controls)),
        inputs=wire.Inputs(
            untracked=run_info.untracked,
            outside=run_info.outside,
            ignored_digest=run_info.ignored_digest,
            generated=run_info.generated,
            fingerprints=dict(sorted(run_info.used.items())),
            packages=dict(sorted(result.packages.items())),
        ),
    )


def _encode_declaration(declaration: Declaration, phenomenon: str) -> wire.Declaration:
    study = declaration.study
    return wire.Declaration(
        basis=declaration.basis,
        seeds=declaration.seeds,
        default_seeds=declaration.has_default_seeds,
        exact=declaration.exact,
        batch=declaration.batch,
        interval=declaration.interval,
        unit=None if declaration.unit == DEFAULT_UNIT else declaration.unit,
        rerun="manual" if declaration.rerun == "manual" else "auto",
        phenomenon=phenomenon,
        rivals=declaration.rivals,
        defaults=declaration.defaults,
        limits=declaration.limits,
        predicts={name: _encode_region(region) for name, region in declaration.predicts.items()},
        requires={name: _encode_region(region) for name, region in declaration.requires.items()},
        study=wire.Study(study.directory, study.outputs, study.tolerance) if study else None,
        proportions=declaration.proportions,
        labels=declaration.labels,
    )


def _decode_declaration(entry: wire.Entry) -> Declaration:
    stored, study = entry.declaration, entry.declaration.study
    return Declaration(
        targets=tuple(entry.targets),
        predicts={name: _decode_region(region) for name, region in stored.predicts.items()},
        requires={name: _decode_region(region) for name, region in stored.requires.items()},
        controls=tuple(control.parameters for control in entry.controls),
        defaults=stored.defaults,
        seeds=stored.seeds,
        exact=stored.exact,
        basis=stored.basis,
        has_default_seeds=stored.default_seeds,
        batch=stored.batch,
        limits=stored.limits,
        interval=stored.interval,
        unit=stored.unit or DEFAULT_UNIT,
        rivals=stored.rivals,
        rerun=stored.rerun,
        labels=stored.labels,
        proportions=stored.proportions,
        study=StudyDeclaration(study.directory, study.outputs, study.tolerance) if study else None,
    )


def _encode_region(region: Region) -> wire.Region:
    value = region.published
    published = (
        wire.Published(value.cells, value.shape, value.n, value.tolerance, value.source)
        if value
        else None
    )
    return wire.Region(region.low, region.high, region.quantile, published)


def _decode_region(region: wire.Region) -> Region:
    value = region.published
    published = (
        PublishedValue(value.cells, value.shape, value.n, value.tolerance, value.source)
        if value
        else None
    )
    return Region(region.low, region.high, region.quantile, published)


def _encode_condition(condition: ConditionResult) -> wire.Condition:
    return wire.Condition(
        failed_predictions=condition.failed_predictions,
        parameters=condition.params,
        measures={
            name: wire.Measure(
                estimate=value.estimate,
                low=value.low,
                high=value.high,
                n=value.n,
                method=value.method,
                statistic=value.statistic,
                position=condition.positions.get(name),
            )
            for name, value in sorted(condition.measures.items())
        },
        comparisons={
            name: [
                wire.Cell(
                    published=cell.published,
                    estimate=cell.estimate,
                    low=cell.low,
                    high=cell.high,
                    position=cell.position,
                    tail_share=cell.tail_share,
                )
                for cell in cells
            ]
            for name, cells in condition.comparisons.items()
        },
        plots=list(map(_encode_plot, condition.series)),
    )


def _decode_condition(condition: wire.Condition) -> ConditionResult:
    measures = condition.measures.items()
    return ConditionResult(
        condition.parameters,
        {
            name: Estimate(
                m.estimate, m.low, m.high, m.n, cast("Method", m.method), statistic=m.statistic
            )
            for name, m in measures
        },
        {name: measure.position for name, measure in measures if measure.position},
        tuple(map(_decode_plot, condition.plots)),
        {
            name: tuple(
                CellComparison(c.published, c.estimate, c.low, c.high, c.position, c.tail_share)
                for c in cells
            )
            for name, cells in condition.comparisons.items()
        },
        condition.failed_predictions,
    )


def _encode_plot(series: Series) -> wire.Plot:
    assert series.kind != "scatter"
    return wire.Plot(
        title=series.title,
        kind=series.kind,
        x_label=series.x_label,
        y_label=series.y_label,
        value_label=series.value_label,
        x=series.x,
        y=series.y,
        grid=series.grid,
        lines={line.label: line.mean for line in series.lines},
        marks=series.marks,
    )


def _decode_plot(plot: wire.Plot) -> Series:
    lines = tuple(SeriesLine(label, mean) for label, mean in plot.lines.items())
    labels = plot.x_label, plot.y_label, plot.value_label
    return Series(plot.title, plot.kind, plot.x, plot.y, lines, plot.grid, *labels, plot.marks)
