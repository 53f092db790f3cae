"""metatest: does this annotation explain this network?

>>> import metatest as mt
>>> mt.bestest(mt.datasets.karate(), "faction", rng=1).pvalue < 0.001
True
"""

import lazy_loader

__version__ = "0.2.0"

# The names in __init__.pyi load on first use, so that `import metatest` and `metatest --help` are instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
