"""Do GO components and curated complexes explain the yeast interactome? This follows docs/tutorial.md.

Run `python examples/yeast.py` to download the files, or name your own:
`python examples/yeast.py STRING_LINKS STRING_ALIASES GAF OBO COMPLEX_PORTAL`. It writes to yeast-results/.
"""

import sys

import metatest as mt

if len(sys.argv) > 1:
    links, aliases, gaf, obo, portal = sys.argv[1:]
else:
    files = mt.datasets.download("yeast")
    links, aliases, gaf, obo, portal = files.network, files.aliases, files.go, files.ontology, files.complexes

network = mt.read_network(links, min_score=700)
components = mt.read_annotation(gaf, ontology=obo, aspect="C")
complexes = mt.read_annotation(portal, id_map=aliases)
annotations = {"GO components": components, "Complex Portal": complexes}

# Coverage can decide a ranking, so rank on all nodes, and again on those that both label.
for common in (False, True):
    ranking = mt.rank(network, annotations, common=common, rng=1)
    print(f"common={common}\n{ranking.table[['annotation', 'verdict', 'gain', 'noise', 'coverage']]}\n")
    ranking.save("yeast-results/common" if common else "yeast-results/ranking")

beyond = mt.bestest(network, components, given=complexes, rng=1)
print(f"GO components beyond the complexes: p = {beyond.pvalue:g}\n")

terms = mt.scan(network, components, blocks=True, rng=1)
print(terms.short_list[["name", "size", "edges", "saving", "qvalue"]].head(10), end="\n\n")
terms.save("yeast-results/terms")

path = mt.neosbm(network, complexes, unlabelled="drop", rng=1)
print(path.disputed.query("edges_to_preferred > edges_to_label").head(10).to_string(max_colwidth=30))
path.save("yeast-results/disputed")
