# docker build -f deploy/kubernetes/model-image/Dockerfile -t dcproxy-model:1 MODEL_FOLDER
FROM busybox:1
COPY --chown=10001:10001 . /packed
USER 10001:10001
