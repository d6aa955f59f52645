"""Runs the proxy as a service: ports, workers, draining, reloading, metrics and logs."""
