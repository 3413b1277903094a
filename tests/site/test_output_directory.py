import shutil

import pytest

from predictive.errors import PredictiveError
from predictive.site.output_directory import open_output_directory
from predictive.site.output_ownership import MARKER_FILE_NAME
from tests.support.site_output import snapshot_directory


def write_site(base, *paths):
    """Write a site of `paths`, and return the user's files in it."""
    with open_output_directory(base.root, base.root / "site") as output:
        for path in paths:
            output.write_file(path, "generated")
        return output.commit()


def list_site_files(base):
    return sorted(snapshot_directory(base.root / "site").keys() - {MARKER_FILE_NAME})


@pytest.mark.parametrize("has_manifest", [True, False])
def test_commit_keeps_user_files_and_deletes_obsolete_ones(base, has_manifest):
    write_site(base, "index.html", "old/index.html", "gone/notes.txt")
    base.write("site/poster.pdf", "mine")
    base.write("site/old/index.htm", "mine")
    if not has_manifest:
        shutil.rmtree(base.root / ".predictive")
    for _ in range(2):
        assert write_site(base, "index.html") == ["old/index.htm", "poster.pdf"]
    assert list_site_files(base) == ["index.html", "old/index.htm", "poster.pdf"]


@pytest.mark.parametrize("user_path", ["new/index.html", "new"])
def test_commit_refuses_to_replace_user_file(base, user_path):
    write_site(base, "index.html")
    base.write(f"site/{user_path}", "mine")
    before = snapshot_directory(base.root / "site")
    with pytest.raises(PredictiveError, match=f"could replace: {user_path}"):
        write_site(base, "new/index.html")
    assert snapshot_directory(base.root / "site") == before


def test_commit_updates_site_whose_marker_lists_no_files(base):
    for path in (MARKER_FILE_NAME, "base.json", "CLAIM-9/index.html", "poster.pdf"):
        base.write(f"site/{path}", "earlier")
    assert write_site(base, "base.json") == ["poster.pdf"]
    assert list_site_files(base) == ["base.json", "poster.pdf"]


def test_register_directory_replaces_only_changed_files(base):
    def write_directory(**contents):
        with open_output_directory(base.root, base.root / "site") as output:
            (directory := output.staging_directory / "search").mkdir()
            for name, content in contents.items():
                (directory / name).write_text(content)
            output.register_directory("search", repr(contents))
            output.commit()

    write_directory(kept="1", changed="1", deleted="1")
    inode = (base.root / "site/search/kept").stat().st_ino
    write_directory(kept="1", changed="2")
    files = {path.name: path.read_text() for path in (base.root / "site/search").iterdir()}
    assert files == {"kept": "1", "changed": "2"}
    assert (base.root / "site/search/kept").stat().st_ino == inode
    with open_output_directory(base.root, base.root / "site") as output:
        assert output.reuse_unit("search", repr({"kept": "1", "changed": "2"}))
