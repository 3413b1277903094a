"""Defaults for Material for MkDocs, so that a base's `mkdocs.yml` needs only a few lines."""

import os
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.theme import Theme

from predictive.filesystem import PACKAGE_DIRECTORY
from predictive.site.mkdocs.default_config import SITE_URL_VARIABLE

_THEME_OVERRIDE_DIRECTORY = str(PACKAGE_DIRECTORY / "site" / "theme")
_THEME_FEATURES = ["navigation.tabs", "navigation.indexes", "content.code.copy"]
_MARKDOWN_EXTENSIONS = [
    "admonition",
    "attr_list",
    "footnotes",
    "md_in_html",
    "pymdownx.arithmatex",
    "pymdownx.details",
    "pymdownx.highlight",
    "pymdownx.superfences",
]


def _build_palette(color_scheme: str, scheme: str, icon: str, tooltip: str) -> dict[str, Any]:
    return {
        "media": f"(prefers-color-scheme: {color_scheme})",
        "scheme": scheme,
        "primary": "custom",
        "accent": "custom",
        "toggle": {"icon": f"material/{icon}", "name": tooltip},
    }


def apply_defaults(config: MkDocsConfig) -> None:
    """Set the unset options of `config`, and disable the features that contact other hosts."""
    if config.theme.name != "material":
        config.theme = Theme("material", custom_dir=config.theme.custom_dir)
    theme = config.theme
    theme.dirs.insert(1 if theme.custom_dir else 0, _THEME_OVERRIDE_DIRECTORY)
    theme["font"] = False
    theme["icon"] = {"logo": "material/chart-bell-curve"} | (theme["icon"] or {})
    # Instant loading would swap pages without running their scripts.
    features = [name for name in theme["features"] if not name.startswith("navigation.instant")]
    theme["features"] = list(dict.fromkeys(_THEME_FEATURES + features))
    theme.setdefault(
        "palette",
        [
            _build_palette("light", "default", "weather-night", "Switch to dark mode"),
            _build_palette("dark", "slate", "weather-sunny", "Switch to light mode"),
        ],
    )

    config.use_directory_urls = True
    config.markdown_extensions = list(
        dict.fromkeys(config.markdown_extensions + _MARKDOWN_EXTENSIONS)
    )
    config.mdx_configs.setdefault("toc", {}).setdefault("permalink", True)
    config.mdx_configs["pymdownx.arithmatex"] = {"generic": True}
    if not config.site_url and (site_url := os.environ.get(SITE_URL_VARIABLE)):
        config.site_url = site_url.rstrip("/") + "/"

    theme.static_templates.discard("sitemap.xml")
    if not config.site_url:  # the 404 page has absolute links, which require `site_url`
        theme.static_templates.discard("404.html")
