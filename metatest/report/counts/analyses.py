"""What is counted in the analyses of whole annotations."""

PHRASES = {
    "unlabelled_nodes_dropped": "unlabelled [node|nodes] dropped",
    "edges_of_unlabelled_nodes_dropped": "[edge|edges] of unlabelled nodes dropped",
    "nodes_outside_given": "labelled [node|nodes] without a label in the given annotation shuffled as one group",
    "labels_outside_common": "[node|nodes] unlabelled because another annotation lacks [it|them]",
}
