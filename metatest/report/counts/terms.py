"""What is counted in the analyses of single terms and nodes."""

PHRASES = {
    "terms_too_small": "[term|terms] below the minimum size skipped",
    "terms_too_large": "[term|terms] above the maximum size skipped",
    "terms_repeated": "[term|terms] with the same members as another tested once",
    "terms_fixed": "[term|terms] that no shuffle can change left untested",
    "calls_for_labelled_nodes": "[call|calls] left out because the node's one label is not disputed",
    "calls_of_broader_terms": "[call|calls] left out in favour of a more specific term",
}
