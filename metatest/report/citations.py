"""The works that methods paragraphs cite, under the names that they cite them by."""

from __future__ import annotations

REFERENCES = {
    "Peel et al. 2017": "Peel L, Larremore DB, Clauset A (2017). The ground truth about metadata and community "
    "detection in networks. Science Advances 3, e1602548.",
    "Karrer and Newman 2011": "Karrer B, Newman MEJ (2011). Stochastic blockmodels and community structure in "
    "networks. Physical Review E 83, 016107.",
    "Peixoto 2014": "Peixoto TP (2014). The graph-tool python library. figshare, doi:10.6084/m9.figshare.1164194.",
    "Peixoto 2017": "Peixoto TP (2017). Nonparametric Bayesian inference of the microcanonical stochastic block "
    "model. Physical Review E 95, 012317.",
    "Peixoto 2018": "Peixoto TP (2018). Nonparametric weighted stochastic block models. Physical Review E 97, 012306.",
    "Newman and Clauset 2016": "Newman MEJ, Clauset A (2016). Structure and inference in annotated networks. "
    "Nature Communications 7, 11863.",
    "Besag and Clifford 1991": "Besag J, Clifford P (1991). Sequential Monte Carlo p-values. Biometrika 78, 301-304.",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B 57, 289-300.",
    "Hubert and Arabie 1985": "Hubert L, Arabie P (1985). Comparing partitions. Journal of Classification 2, 193-218.",
    "Vinh et al. 2010": "Vinh NX, Epps J, Bailey J (2010). Information theoretic measures for clusterings "
    "comparison: variants, properties, normalization and correction for chance. Journal of Machine Learning "
    "Research 11, 2837-2854.",
    "Jerdee et al. 2024": "Jerdee M, Kirkley A, Newman MEJ (2024). Mutual information and the encoding of "
    "contingency tables. arXiv:2405.05393.",
    "Collins and Dent 1988": "Collins LM, Dent CW (1988). Omega: a general formulation of the Rand index of cluster "
    "recovery suitable for non-disjoint solutions. Multivariate Behavioral Research 23, 231-242.",
    "McDaid et al. 2011": "McDaid AF, Greene D, Hurley N (2011). Normalized mutual information to evaluate "
    "overlapping community finding algorithms. arXiv:1110.2515.",
    "Nepusz et al. 2012": "Nepusz T, Yu H, Paccanaro A (2012). Detecting overlapping protein complexes in "
    "protein-protein interaction networks. Nature Methods 9, 471-472.",
    "Lancichinetti et al. 2008": "Lancichinetti A, Fortunato S, Radicchi F (2008). Benchmark graphs for testing "
    "community detection algorithms. Physical Review E 78, 046110.",
    "Girvan and Newman 2002": "Girvan M, Newman MEJ (2002). Community structure in social and biological networks. "
    "PNAS 99, 7821-7826.",
}


def cited_in(text: str) -> list[str]:
    return sorted(reference for key, reference in REFERENCES.items() if key in text)
