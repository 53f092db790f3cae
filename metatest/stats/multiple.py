"""Correction for many tests."""

from __future__ import annotations

import numpy as np

from metatest.model.arrays import Floats


def adjusted(pvalues: Floats) -> Floats:
    """Benjamini-Hochberg q-values."""
    from statsmodels.stats.multitest import fdrcorrection

    return np.asarray(fdrcorrection(pvalues)[1]) if len(pvalues) else pvalues
