"""Three instances behind nginx, on a real Redis and OpenSearch, searched through one fault after another."""
