"""`POST /.run` of the development server."""

import json
import shutil
import time
from contextlib import closing
from http.client import HTTPConnection

import pytest

import predictive
from tests.support.site_server import TIMEOUT_SECONDS, run_site_server


@pytest.fixture(scope="module")
def server(explorer_base, tmp_path_factory):
    root = tmp_path_factory.mktemp("served") / "base"
    shutil.copytree(explorer_base.root, root, ignore=shutil.ignore_patterns("site"))
    with run_site_server(root) as server:
        server.root = root
        server.wait_for_text("/", "Running the checks", is_present=False)
        yield server


def send_request(server, check, setting, *, body=None, **overrides):
    """Return the open connection. A header whose override is None is omitted."""
    host = f"127.0.0.1:{server.port}"
    headers = {"Host": host, "Origin": f"http://{host}", "Content-Type": "application/json"}
    headers = {name: value for name, value in (headers | overrides).items() if value}
    connection = HTTPConnection("127.0.0.1", server.port, timeout=TIMEOUT_SECONDS)
    body = json.dumps({"check": check, "setting": setting}) if body is None else body
    connection.request("POST", "/.run", body, headers)
    return connection


def request_run(server, check="bridge_stands", setting=None, **options):
    with closing(send_request(server, check, setting or {"load": "33"}, **options)) as connection:
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def read_results(root):
    directories = ("checks", ".predictive/checks/results", ".predictive/checks/sweeps")
    files = (file for directory in directories for file in (root / directory).rglob("*"))
    return {file: file.read_bytes() for file in files if file.is_file()}


def test_run_gives_result_and_changes_no_accepted_one(server):
    before = read_results(server.root)
    status, point = request_run(server, setting={"load": "93"})
    assert (status, point["verdict"], point["params"]) == (200, "unsupported", {"load": 93})
    setting = {"depth": "0.123", "deck": "null", "tied": "false"}
    point = request_run(server, "deck_has_margin", setting)[1]
    assert point["series"][0][0]["lines"][0]["mean"] == [0, 0.123, 0.0123]
    assert read_results(server.root) == before


def test_run_equals_stored_point(server, explorer_site):
    point = request_run(server, setting={"load": "80"})[1]
    files = explorer_site.glob("checks/bridge_stands/points/*.json")
    assert point in [json.loads(file.read_bytes()) for file in files]


def test_run_hides_error_text(server):
    status, point = request_run(server, "short_span_is_stiff", {"span": "0"})
    assert (status, point["verdict"]) == (200, "error")
    assert "PRIVATE-TEXT" not in json.dumps(point)


@pytest.mark.parametrize(
    ("options", "expected_status"),
    [
        ({"Origin": None}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "https://127.0.0.1:{port}"}, 403),
        ({"Origin": "http://localhost:{port}"}, 403),
        ({"Host": "other.test:{port}", "Origin": "http://other.test:{port}"}, 403),
        ({"Host": "127.0.0.1:1", "Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "localhost:{port}", "Origin": "http://localhost:{port}"}, 200),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Length": "-1"}, 411),
        ({"Content-Length": "1000000000"}, 413),
        ({"body": "[" * 10_000}, 400),
        ({"body": ""}, 400),
    ],
)
def test_run_requires_request_from_own_page(server, options, expected_status):
    options = {name: value and value.format(port=server.port) for name, value in options.items()}
    assert request_run(server, **options)[0] == expected_status


def test_get_starts_no_run(server):
    assert server.fetch_path("/.run?check=bridge_stands")[0] == 404


@pytest.mark.parametrize(
    ("check", "setting", "expected_status", "message"),
    [
        ("bridge_stands", {"load": "101"}, 422, "an integer from 0 to 100"),
        ("bridge_stands", {"load": "2.5"}, 422, "an integer from 0 to 100"),
        ("bridge_stands", {"braced": "false"}, 422, "Invalid parameter 'braced'"),
        ("bridge_stands", {"load": [1]}, 400, "Invalid request body"),
        ("deck_has_margin", {"depth": "nan"}, 422, "a number from 0.0 to 2.0"),
        ("deck_has_margin", {"deck": "stone"}, 422, "one of its listed values"),
        ("wind_tunnel_agrees", {"span": "2"}, 409, 'rerun="manual"'),
        ("../missing", {"span": "2"}, 404, "no check named"),
    ],
)
def test_run_refuses_undeclared_setting(server, check, setting, expected_status, message):
    status, reply = request_run(server, check, setting)
    assert status == expected_status and message in reply["error"]


def test_closed_connection_cancels_run(server):
    with closing(send_request(server, "short_span_is_stiff", {"span": "3.999"})):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (server.root / "build" / "started").exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert request_run(server, "short_span_is_stiff", {"span": "1.5"})[1]["verdict"] == "supported"


def test_run_uses_edited_code_before_any_sweep(builder):
    source = """
        @check("CLAIM-1", predicts={"y": above(1)}, control={"x": 0.0}, vary={"x": (0.0, 9.0)},
               exact=True)
        def study(run, x=4.0):
            return {"y": x * float(open("gain.txt").read())}
    """
    builder.write_checks(source)
    builder.write("gain.txt", "1")
    assert predictive.open(builder.root).accept(jobs=1).passed
    with run_site_server(builder.root) as server:
        assert request_run(server, "study", {"x": "1.5"})[1]["verdict"] == "supported"
        builder.write("gain.txt", "0.5")
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (reply := request_run(server, "study", {"x": "1.5"}))[0] == 409:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert reply[1]["verdict"] == "unsupported"
