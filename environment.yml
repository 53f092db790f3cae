name: metatest
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python =3.13
  - pip
  - hatchling
  - editables
  - graph-tool-base >=2.98,<3
  - numpy >=2,<3
  - scipy >=1.14,<2
  - pandas >=2.2,<4
  - pyarrow >=16
  - statsmodels >=0.14,<1
  - numba >=0.61,<1
  - llvmlite >=0.44,<1
  - joblib >=1.4,<2
  - typer >=0.19.2,<1
  - rich >=13
  - matplotlib-base >=3.9,<4
  - jinja2 >=3.1,<4
  - pooch >=1.8,<2
  - python-calamine >=0.3,<1
  - networkx >=3.3,<4
  - beautifulsoup4 >=4.12,<5
  - python-isal >=1.6,<2
  - cattrs >=24
  - xopen >=2,<3
  - lazy-loader >=0.4,<1
  # Extras: detectors, LFR and clusters.
  - python-igraph >=0.11,<2
  - networkit >=11,<12
  - distributed
  # Tests, their oracles, and the benchmark's baselines.
  - pytest >=8
  - ruff
  - mypy
  - pandas-stubs
  - scipy-stubs
  - pytest-xdist
  - anndata
  - scikit-learn
  - openpyxl
  - nbclient
  - ipykernel
  - selenium
  - goatools
  - psutil
  # The manual.
  - sphinx
  - myst-parser
  - furo
