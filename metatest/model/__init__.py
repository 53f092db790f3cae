"""Networks, annotations, ontologies and errors."""
