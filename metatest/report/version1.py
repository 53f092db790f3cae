"""What the numbers in a result of format version 1 meant, where later versions define them otherwise."""

EXPLAINED = "of the gain over shuffled labels in the best fit, the share that the labels give alone"
AWARE_SENTENCE = (
    "In the metadata-aware model each label had its own distribution over blocks (Newman and Clauset 2016), "
    "integrated out under a Dirichlet prior."
)
EXPLAINED_SENTENCE = (
    "The share explained was the gain of the labels over shuffled labels, divided by that of the best fit."
)
ORDER = "Sorted by gain: the nats saved against shuffled labels."
ORDER_SENTENCE = "Annotations were ranked by the nats saved against shuffled labels."
RANK_COLUMNS = {
    "gain": "nats saved against shuffled labels, which sets the order",
    "noise": "how much the gain varies between searches",
    "explained": f"{EXPLAINED}; it does not add up across rows",
}
NOTE = (
    "This result was saved by metatest 0.1, which took one term a node and measured the share explained by "
    "description lengths. Its numbers cannot be compared with those of later releases."
)
