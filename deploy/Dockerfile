# From the project's root: docker build -f deploy/Dockerfile -t jamline .
FROM python:3.12-slim

ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1

# For an NVIDIA GPU: --build-arg TORCH_INDEX=https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --index-url "$TORCH_INDEX" "torch==2.13.0"

RUN --mount=type=bind,target=/source pip install "/source[postgres,nats]"

RUN useradd --uid 10001 --home-dir /data --create-home jamline && chmod 700 /data
USER jamline
WORKDIR /data
VOLUME /data

ENV JAMLINE_DATA_DIR=/data HF_HOME=/data/models JAMLINE_METRICS_PORT=9464 PYTHONUNBUFFERED=1

# The first start downloads the models.
HEALTHCHECK --start-period=20m CMD ["python", "-c", "import os, urllib.request; urllib.request.urlopen('http://127.0.0.1:%s/healthz' % os.environ['JAMLINE_METRICS_PORT'])"]

ENTRYPOINT ["jamline"]
CMD ["run"]
