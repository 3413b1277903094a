import pytest

from predictive.site.mkdocs.layout_builder import build_layout, find_input_directories
from predictive.site.mkdocs.layout_cache import find_cached_layout, load_layout

CONFIG = "site_name: Tides\ndocs_dir: pages\nplugins: [predictive]\n"


def test_load_layout_is_cached_until_an_input_changes(base, monkeypatch):
    base.write("mkdocs.yml", CONFIG + "theme: {name: material, custom_dir: overrides}\n")
    base.write("pages/guide.md", "# Guide\n")
    base.write("overrides/extra.css", "")
    assert load_layout(base.root) == find_cached_layout(base.root) == build_layout(base.root)
    for edit in [
        lambda: base.write("pages/guide.md", "# Glide\n"),
        lambda: base.write("overrides/partials/copyright.html", "Mine"),
        lambda: base.write(".gitignore", "guide.md"),
        lambda: monkeypatch.setenv("PREDICTIVE_SITE_URL", "https://example.org/"),
        lambda: base.write("mkdocs.yml", CONFIG),
    ]:
        previous = load_layout(base.root)
        edit()
        assert find_cached_layout(base.root) is None
        assert load_layout(base.root) != previous


@pytest.mark.parametrize(
    "setting",
    ["copyright: !ENV OWNER", "hooks: [hook.py]", "markdown_extensions: [pymdownx.snippets]"],
)
def test_find_input_directories_is_none_if_config_can_read_other_inputs(base, setting):
    base.write("mkdocs.yml", CONFIG + setting)
    assert find_input_directories(base.root) is None
