# The image's /etc/dcproxy/config.yaml. Mount your own over it for more settings.
model: ${DCPROXY_MODEL:-/opt/starter}
search:
  name: ${DCPROXY_SEARCH:-elasticsearch}
upstream:
  url: ${DCPROXY_UPSTREAM}
cache:
  redis:
    url: ${DCPROXY_REDIS:-}
listen:
  host: 0.0.0.0
  port: 8080
  workers: ${DCPROXY_WORKERS:-1}
metrics:
  port: 9464
