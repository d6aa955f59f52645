"""Topics stored in the index: what a document's field holds, and the work of `dcproxy tag`."""
