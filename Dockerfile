FROM --platform=$BUILDPLATFORM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN make dist PLATFORMS=linux-$TARGETARCH VERSION=$VERSION && mv dist/docket-linux-$TARGETARCH /docket

FROM debian:trixie-slim
# The client programs are for `docket backup` and `docket restore`, and curl is for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/docket docket
COPY --from=build /docket /usr/local/bin/docket
USER 10001
ENV DOCKET_LISTEN=0.0.0.0:8080 DOCKET_DATA_DIR=/var/lib/docket DOCKET_LOG_FORMAT=json
VOLUME /var/lib/docket
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=1m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["docket"]
CMD ["serve"]
