"""One module for each verb, with its result class."""
