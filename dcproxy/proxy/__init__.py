"""Forwarding, the search pipeline and the proxy's own routes."""
