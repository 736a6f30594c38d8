FROM python:3.11-slim
# cpu, or a CUDA build such as cu128
ARG TORCH=cpu
COPY . /src
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --torch-backend=$TORCH "/src[encryption,plots]" \
    && useradd --uid 1000 --create-home --home-dir /data greenroom
USER greenroom
# The config, the personas, the database and, under .cache, the models.
VOLUME /data
WORKDIR /data
ENTRYPOINT ["greenroom"]
CMD ["run"]
