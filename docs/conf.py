"""Sphinx settings for the manual: `make docs` builds it in build/docs."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import metatest

project = "metatest"
author = "The metatest maintainers"
release = metatest.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give the types in words
napoleon_use_ivar = True
napoleon_use_rtype = False

html_theme = "furo"
html_title = f"metatest {release}"
html_show_copyright = False
