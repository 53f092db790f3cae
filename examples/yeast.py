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
    print(f"common={common}\n{ranking.table[['annotation', 'verdict', 'explained', 'tied', 'coverage']]}\n")
    ranking.save("yeast-results/common" if common else "yeast-results/ranking")

beyond = mt.explain(network, components, given=complexes, rng=1)
print(beyond.reason, end="\n\n")

terms = mt.scan(network, components, blocks=True, rng=1)
print(terms.short_list[["name", "size", "edges", "saving", "qvalue"]].head(10), end="\n\n")
terms.save("yeast-results/terms")

calls = mt.audit(network, complexes, rng=1)
print(calls.missing[["node", "name", "term", "probability"]].head(10))
calls.save("yeast-results/audit")
