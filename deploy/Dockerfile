# From the top of the checkout: docker build -f deploy/Dockerfile -t streamtd .
FROM python:3.13-slim AS build
COPY pyproject.toml README.md requirements.lock /source/
COPY streamtd /source/streamtd
# `--build-arg EXTRAS=[semantic]` adds what `assertions.similarity: semantic` needs.
ARG EXTRAS=""
RUN python -m venv /opt/streamtd \
    && /opt/streamtd/bin/pip install --no-cache-dir -c /source/requirements.lock "/source${EXTRAS}"

FROM python:3.13-slim
COPY --from=build /opt/streamtd /opt/streamtd
COPY deploy/docker/ /opt/streamtd/docker/

# numba keys its cache by CPU model. Naming one makes what is compiled here valid on other machines.
# `generic` runs anywhere; `--build-arg CPU=x86-64-v3` may use AVX2, and crashes on a CPU without it.
ARG CPU=generic
ENV PATH=/opt/streamtd/bin:$PATH NUMBA_CPU_NAME=$CPU NUMBA_CPU_FEATURES=""
RUN NUMBA_CACHE_DIR=/opt/streamtd/docker/compiled python /opt/streamtd/docker/compile_loops.py \
    && chmod -R a+rX /opt/streamtd/docker \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/streamtd streamtd

# Inside a container, loopback would hide the probes and the metrics. They show no post.
ENV NUMBA_CACHE_DIR=/tmp/numba STREAMTD_HTTP__HOST=0.0.0.0
USER 10001:10001
WORKDIR /var/lib/streamtd
EXPOSE 9464
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:9464/healthz', timeout=5)"]
ENTRYPOINT ["sh", "/opt/streamtd/docker/entrypoint.sh"]
CMD ["run"]
