model: ${DCPROXY_MODEL:-/opt/starter}
upstream:
  url: http://opensearch:9200
cache:
  redis:
    url: ${DCPROXY_REDIS:-}  # From the secret `dcproxy`, if there is one.
listen:
  host: 0.0.0.0
  port: 8080
  drain_delay_seconds: 10  # A stopping pod gets traffic until every node has heard of it.
  drain_seconds: 25
metrics:
  port: 9464
