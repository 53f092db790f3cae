"""The karate club's factions explain its network, though no block model finds them.

Run `python examples/karate.py [FOLDER]`. With a folder, it also draws karate.png there.
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

import metatest as mt

network = mt.datasets.karate()
factions = network.attributes["faction"]

result = mt.explain(network, "faction", rng=1)
print(result, end="\n\n")

# A detector is usually scored by its agreement with the labels. Here both models would fail.
for corrected in (True, False):
    fit = mt.fit(network, degree_corrected=corrected, rng=1)
    agreement = mt.compare(fit.partition, factions)
    print(f"degree_corrected={corrected}: {fit.n_blocks} block(s), AMI with the factions {agreement.ami:.2f}")

# Freeing nodes shows why: the uncorrected model jumps to another structure, of leaders and followers.
paths = {model: mt.neosbm(network, "faction", model=model, rng=1) for model in ("dc", "bernoulli")}
for model, path in paths.items():
    print(f"\nThe neoSBM path under the {model} model:\n{path.table}")

if len(sys.argv) > 1:
    figure = Figure(figsize=(9, 7.5), layout="constrained")
    axes = figure.subplot_mosaic([["labels", "blocks"], ["lengths", "path"]], height_ratios=[3, 2])
    uncorrected = mt.explain(network, "faction", degree_corrected=False, rng=1)
    uncorrected.plot("network", ax=axes["labels"])
    uncorrected.plot("network_blocks", ax=axes["blocks"])
    result.plot("lengths", ax=axes["lengths"])
    paths["bernoulli"].plot(ax=axes["path"])
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    figure.savefig(Path(sys.argv[1], "karate.png"), dpi=100)
