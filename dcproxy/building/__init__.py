"""Making a model, offline. The package is not named `build`, which is the public function `dcproxy.build`."""
