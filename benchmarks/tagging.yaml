# The Meilisearch that `make servers` installs is older than 1.31.
tags: {accept: [deletions]}
method: {min_confidence: "${MIN_CONFIDENCE}"}
