"""The default classifier: sparse weights trained offline, joined with word vectors."""
