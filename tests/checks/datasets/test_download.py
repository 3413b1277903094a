"""`fetch`, against a local server."""

import json
import socket
from types import SimpleNamespace

import pytest

from predictive import PredictiveError
from predictive.checks.datasets import download
from tests.support.datasets import CONTENT, SHA256, format_entry, serve_dataset


@pytest.fixture(autouse=True)
def isolate_environment(monkeypatch):
    monkeypatch.delenv("PREDICTIVE_DATA_DIR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with serve_dataset() as served:
        yield served


def list_downloads(builder):
    return [path for path in builder.root.glob(".predictive/datasets/**/*") if path.is_file()]


def test_fetch_succeeds_without_datasets(builder):
    process = builder.run_cli("fetch", "--json")
    assert (process.returncode, json.loads(process.stdout)["datasets"]) == (0, [])


def test_fetch_downloads_once_and_outside_git(builder, server):
    address, requests = server
    builder.write("checks/datasets.yml", format_entry(url=f"{address}/gains.csv?download=1"))
    counts = []
    assert builder.base.fetch(progress=lambda *event: counts.append(event)).passed
    assert counts[-1] == ("gains", len(CONTENT), len(CONTENT))
    assert builder.base.fetch().datasets[0].status == "present"
    [path] = list_downloads(builder)
    assert (path.name, path.read_bytes(), len(requests)) == ("gains.csv", CONTENT, 1)
    builder.run_git("init", "-q")
    assert b"gains.csv" not in builder.run_git("status", "--porcelain", "-uall")


def test_fetch_replaces_a_modified_download(builder, server):
    builder.write("checks/datasets.yml", format_entry(url=f"{server[0]}/gains.csv"))
    builder.base.fetch()
    list_downloads(builder)[0].write_bytes(b"edited")
    assert builder.base.fetch().datasets[0].status == "downloaded"
    assert list_downloads(builder)[0].read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("path", "sha256", "expected"),
    [
        ("/gains.csv", "0" * 64, f"has the sha256 {SHA256}, but"),
        ("/cut", SHA256, "closed before the end"),
        ("/missing", SHA256, "answered 404"),
    ],
)
def test_fetch_explains_a_failure_and_leaves_no_file(builder, server, path, sha256, expected):
    builder.write("checks/datasets.yml", format_entry(url=server[0] + path, sha256=sha256))
    report = builder.base.fetch()
    assert not report.passed
    assert expected in report.datasets[0].error
    assert not list_downloads(builder)


def test_fetch_continues_after_an_unreachable_server(builder, server):
    with socket.socket() as reserved:  # bound but not listening
        reserved.bind(("127.0.0.1", 0))
        entry = format_entry("offline", f"http://127.0.0.1:{reserved.getsockname()[1]}/a.csv")
        builder.write("checks/datasets.yml", entry + format_entry(url=f"{server[0]}/gains.csv"))
        process = builder.run_cli("fetch")
    assert process.returncode == 1
    assert "no response from 127.0.0.1. Check the network" in process.stderr
    assert [path.name for path in list_downloads(builder)] == ["gains.csv"]


def test_fetch_leaves_no_file_after_an_interrupt(builder, server):
    def interrupt(*_):
        raise KeyboardInterrupt

    builder.write("checks/datasets.yml", format_entry(url=f"{server[0]}/gains.csv"))
    with pytest.raises(KeyboardInterrupt):
        builder.base.fetch(progress=interrupt)
    assert not list_downloads(builder)


def test_fetch_prefers_the_data_directory(builder, server, monkeypatch):
    builder.write("checks/datasets.yml", format_entry(url=f"{server[0]}/gains.csv"))
    builder.write("store/gains.csv", "another version")
    builder.write("store/2020/gains.csv", CONTENT)
    monkeypatch.setenv("PREDICTIVE_DATA_DIR", str(builder.root / "store"))
    assert builder.base.fetch().datasets[0].status == "present"
    assert not server[1]


def test_fetch_rejects_an_unknown_name(builder):
    builder.write("checks/datasets.yml", format_entry())
    with pytest.raises(PredictiveError, match="Did you mean gains"):
        builder.base.fetch("gain")


@pytest.mark.parametrize("path", ["/gains.csv", "/unsized"])
def test_fetch_refuses_a_file_above_the_limit(builder, server, monkeypatch, path):
    monkeypatch.setattr(download, "MAX_DOWNLOAD_BYTES", len(CONTENT) - 1)
    builder.write("checks/datasets.yml", format_entry(url=server[0] + path))
    assert "exceeds the limit" in builder.base.fetch().datasets[0].error
    assert list_downloads(builder) == []
    monkeypatch.setattr(download, "MAX_DOWNLOAD_BYTES", len(CONTENT))
    assert builder.base.fetch().passed


def test_fetch_refuses_a_file_above_the_free_disk_space(builder, server, monkeypatch):
    monkeypatch.setattr(download.shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    builder.write("checks/datasets.yml", format_entry(url=f"{server[0]}/gains.csv"))
    assert "exceeds the free disk space" in builder.base.fetch().datasets[0].error
    assert list_downloads(builder) == []


def test_fetch_report_has_rows_and_html(builder, server):
    entries = [format_entry(name, f"{server[0]}/{name}", SHA256) for name in ("gains", "missing")]
    builder.write("checks/datasets.yml", "".join(entries).replace("CC0-1.0", "<b>Free</b>"))
    report = builder.base.fetch()
    assert [row["status"] for row in report.to_rows()] == ["downloaded", "failed"]
    html = report._repr_html_()
    assert "answered 404" in html and "&lt;b&gt;Free" in html
