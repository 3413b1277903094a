import shutil
from contextlib import ExitStack
from dataclasses import replace

import pytest

import predictive
from predictive.checks.runner import RunOptions
from predictive.checks.snapshot import Snapshot
from predictive.site.build import build_site
from predictive.site.mkdocs.layout_builder import build_layout
from tests.support.base import TemporaryBase
from tests.support.browser import launch_chromium, serve_directory
from tests.support.site_evidence import write_evidence_base
from tests.support.site_explorer import write_explorer_base
from tests.support.site_luria import write_luria_base
from tests.support.site_sample import commit_sample_base, write_sample_base


@pytest.fixture(scope="session")
def sample_base(tmp_path_factory):
    """Return the sample base, accepted, committed and built. Tests must not modify it."""
    base = TemporaryBase(tmp_path_factory.mktemp("epidemics"))
    write_sample_base(base)
    assert predictive.open(base.root).accept(jobs=1).passed
    commit_sample_base(base, "Start the base")
    assert predictive.open(base.root).build(jobs=1).passed
    return base


@pytest.fixture(scope="session")
def site_directory(sample_base):
    return sample_base.root / "build" / "site"


@pytest.fixture(scope="session")
def evidence_base(tmp_path_factory):
    """Return the base with each kind of evidence, accepted and built. Tests must not modify it."""
    base = TemporaryBase(tmp_path_factory.mktemp("birdsong"))
    write_evidence_base(base)
    assert predictive.open(base.root).accept(jobs=1).passed
    assert predictive.open(base.root).build(jobs=1).passed
    return base


@pytest.fixture(scope="session")
def evidence_site(evidence_base):
    return evidence_base.root / "build" / "site"


@pytest.fixture(scope="session")
def explorer_base(tmp_path_factory):
    """Return the base whose checks have `vary`, accepted and built. Tests must not modify it."""
    base = TemporaryBase(tmp_path_factory.mktemp("bridges"))
    write_explorer_base(base)
    names = ["checks/bridges.py", "wind_tunnel_agrees"]
    assert predictive.open(base.root).accept(*names, jobs=1).passed
    assert predictive.open(base.root).build(jobs=1).passed
    return base


@pytest.fixture(scope="session")
def explorer_site(explorer_base):
    return explorer_base.root / "build" / "site"


@pytest.fixture
def explorer_copy(explorer_base, tmp_path):
    """Return a copy of the explorer's base, with its cache and without its built site."""
    shutil.copytree(explorer_base.root, tmp_path / "copy", ignore=shutil.ignore_patterns("site"))
    return TemporaryBase(tmp_path / "copy")


@pytest.fixture(scope="session")
def luria_site(tmp_path_factory):
    base = TemporaryBase(tmp_path_factory.mktemp("bread"))
    write_luria_base(base)
    result = predictive.open(base.root).build(jobs=1)
    assert list(result.iter_errors()) == []
    return result.destination


@pytest.fixture
def sample_copy(sample_base, tmp_path):
    """Return a copy of the sample base, without its built site."""
    shutil.copytree(sample_base.root, tmp_path / "copy", ignore=shutil.ignore_patterns("build"))
    return TemporaryBase(tmp_path / "copy")


@pytest.fixture(scope="session")
def layout(sample_base):
    return build_layout(sample_base.root)


@pytest.fixture
def site_builder(layout):
    """Return a function that builds the site of a base with the shared `layout`."""

    def build_base(base, output_directory="build/site"):
        base_layout = replace(
            layout, destination=base.root / output_directory, intro_html="", authored_pages={}
        )
        snapshot = Snapshot(base.root)
        options = RunOptions(seed=snapshot.lock.seed, jobs=1)
        return build_site(snapshot, base_layout, options, quick=True)

    return build_base


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("browser tests need `chromium` on PATH")
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture
def page_opener(browser):
    """Yield a function that opens a page. Fail on any console error or external request."""
    errors = []

    def record_console_error(message):
        if message.type == "error":
            errors.append(message.text)

    def abort_request(route):
        errors.append(route.request.url)
        route.abort()

    with ExitStack() as stack:

        def open_page(site_directory, url="", **options):
            site_url = stack.enter_context(serve_directory(site_directory))
            page = stack.enter_context(browser.new_context(base_url=site_url, **options)).new_page()
            page.on("pageerror", errors.append)
            page.on("console", record_console_error)
            page.route(lambda request_url: not request_url.startswith(site_url), abort_request)
            page.goto(site_url + url)
            return page

        yield open_page
    assert not errors
