# dcproxy serve --config config.yaml
# docs/settings.md lists every key. Relative paths start at this file's folder.

upstream:
  url: ${SEARCH_URL:-http://localhost:9200}

search:
  name: elasticsearch  # Also for OpenSearch. Or solr, meilisearch, typesense, searxng, http, embedded.
  # Where a hit's text is, if not under the usual names:
  # fields: {title: product.name, snippet: [summary, reviews.text]}

# What `dcproxy build` wrote. Without it, the starter directory names the topics.
# model: model

method:
  preset: default  # Or paper: Deep Classifier as published.
  max_groups: 20

proxy:
  window: 100  # How many of the top hits are sorted, whatever the caller's page size.

listen:
  host: 127.0.0.1
  port: 8080

# Lets several instances share their work:
# cache:
#   redis:
#     url: ${REDIS_URL}
