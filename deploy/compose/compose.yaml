# Two proxies behind nginx, on one Redis, before an OpenSearch without passwords.
# docker compose -f deploy/compose/compose.yaml up --build
name: dcproxy

x-proxy: &proxy
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  environment:
    DCPROXY_UPSTREAM: http://opensearch:9200
    DCPROXY_REDIS: redis://redis:6379
    # For your own model: DCPROXY_MODEL: /model, with volumes: ["../../model:/model:ro"]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 35s
  restart: unless-stopped

services:
  balancer:
    image: nginx:stable-alpine
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      proxy-1: {condition: service_healthy, restart: true}
      proxy-2: {condition: service_healthy, restart: true}
      opensearch: {condition: service_healthy}
    restart: unless-stopped

  proxy-1: *proxy
  proxy-2: *proxy

  redis:
    image: redis:8-alpine
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health"]
      interval: 5s
      start_period: 120s
    restart: unless-stopped

volumes:
  opensearch:
