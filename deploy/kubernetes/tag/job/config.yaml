# Keep model, method, search and routes as the proxy has them.
model: /models/current
upstream:
  url: http://opensearch:9200
search:
  index: products
tags:
  field: dcproxy_topics
