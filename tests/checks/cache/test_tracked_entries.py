"""A cache that someone else committed has no effect on a clone."""

import shutil

import pytest

import predictive
from predictive.checks.cache import tracked_entries
from predictive.checks.cache.file_store import FileStore
from predictive.errors import PredictiveError
from tests.support.base import TemporaryBase
from tests.support.lock import format_exact_check


def commit_everything(base):
    base.run_git("init")
    base.run_git("add", "--all", "--force")
    base.run_git("commit", "-m", "Add the cache")


def test_show_ignores_forged_result_in_clone(builder, tmp_path_factory, caplog):
    builder.write_record("CLAIM-1")
    builder.write_checks(format_exact_check("level", "-1"))
    assert builder.base.accept(jobs=1).passed
    store = FileStore(builder.root, "results")
    store.write_bytes("level", store.read_bytes("level").replace(b'"unsupported"', b'"supported"'))
    assert builder.base.show("CLAIM-1")["verdict"] == "supported"
    commit_everything(author := TemporaryBase(builder.root))
    author.run_git("clone", ".", clone := tmp_path_factory.mktemp("clone"))
    assert predictive.open(clone).show("CLAIM-1")["verdict"] == "unsupported"
    assert "git rm -r --cached .predictive" in caplog.text


def test_list_keeps_datasets_and_untracked_cache_files(base):
    base.write_record("CLAIM-1")
    paths = [base.write(f".predictive/{name}", "") for name in ("datasets/a/b.csv", "layout")]
    commit_everything(base)
    paths.append(base.write(".predictive/untracked", ""))
    assert len(predictive.open(base.root).list()) == 1
    assert [path.exists() for path in paths] == [True, False, True]


def test_list_deletes_tracked_link_but_not_its_target(base):
    base.write_record("CLAIM-1")
    target = base.write("elsewhere/layout", "")
    (link := base.root / ".predictive").symlink_to("elsewhere")
    commit_everything(base)
    assert len(predictive.open(base.root).list()) == 1
    assert target.exists() and not link.is_symlink()


def test_list_refuses_tracked_cache_file_that_it_cannot_delete(base):
    base.write_record("CLAIM-1")
    path = base.write(".predictive/layout", "")
    commit_everything(base)
    path.unlink()
    path.mkdir()
    with pytest.raises(PredictiveError, match=r"Cannot delete the cache file \.predictive/layout"):
        predictive.open(base.root).list()
    shutil.rmtree(base.root / ".predictive")
    assert len(predictive.open(base.root).list()) == 1


def test_list_asks_git_again_only_after_its_index_changes(base, monkeypatch):
    base.write_record("CLAIM-1")
    commit_everything(base)
    opened = predictive.open(base.root)
    for _ in range(2):  # the first creates the derived directory
        opened.list()
    path = base.write(".predictive/layout", "")
    with monkeypatch.context() as patch:
        patch.delattr(tracked_entries, "run_git")
        opened.list()
    base.run_git("add", "--force", path)
    opened.list()
    assert not path.exists()
