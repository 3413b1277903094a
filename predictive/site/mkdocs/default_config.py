"""The default MkDocs configuration and home page of a new base."""

import json
from pathlib import Path

CONFIG_FILE_NAMES = ("mkdocs.yml", "mkdocs.yaml")  # in MkDocs' order of precedence
SITE_URL_VARIABLE = "PREDICTIVE_SITE_URL"

_CONFIG_TEMPLATE = """\
site_name: {site_name}
# site_url: https://example.org/my-base/   # the published URL, required for the sitemap
docs_dir: site
site_dir: build/site
theme: material
plugins:
  - predictive
"""

_HOME_PAGE_TEXT = """\
A check reruns the experiment behind a claim, beside a control in which its prediction must fail.
The verdicts here come from those runs.
"""


def find_config_path(root: Path) -> Path:
    """Return the path of the configuration in `root`, or that of a new one if there is none."""
    paths = [root / name for name in CONFIG_FILE_NAMES]
    return next(filter(Path.is_file, paths), paths[0])


def render_default_site_files(
    site_name: str, config_name: str = CONFIG_FILE_NAMES[0]
) -> dict[str, str]:
    """Return the contents of `config_name` and `site/index.md` for `site_name`, keyed by path."""
    return {
        config_name: _CONFIG_TEMPLATE.format(site_name=json.dumps(site_name, ensure_ascii=False)),
        "site/index.md": _HOME_PAGE_TEXT,
    }
