"""What is counted in reading and matching annotations."""

PHRASES = {
    "nodes_not_in_annotation": "[node|nodes] not found in the annotation",
    "nodes_with_ambiguous_names": "[node|nodes] left unmatched because [its|their] name is ambiguous",
    "matched_by_symbol": "[node|nodes] matched by symbol",
    "matched_by_synonym": "[node|nodes] matched by synonym",
    "matched_by_other_ids": "[node|nodes] matched by the network's other ids",
    "matched_by_id_map": "[node|nodes] matched by id map",
    "matched_ignoring_case": "[node|nodes] matched only by ignoring case",
    "entries_not_in_network": "annotation [entry|entries] not in the network",
    "most_specific_term_taken": "[node|nodes] with several terms given [its|their] most specific",
    "nodes_sharing_no_term": "[node|nodes] left unlabelled because [it shares|they share] no term",
    "numbers_averaged": "[node|nodes] with several numbers given their mean",
}
