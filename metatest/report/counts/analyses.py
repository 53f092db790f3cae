"""What is counted in the analyses of whole annotations."""

PHRASES = {
    "unlabelled_nodes_dropped": "unlabelled [node|nodes] dropped",
}
