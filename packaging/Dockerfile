# Untested: no container engine has built this file.
# From the repository's root: docker build -f packaging/Dockerfile -t andon .

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.stampedVersion=$VERSION" -o /out/andon ./cmd/andon

FROM alpine:3
# A new volume takes its owner and mode from the folder that it covers.
RUN adduser -D -u 10001 andon && install -d -o andon -g andon -m 700 /data
COPY --from=build /out/andon /usr/local/bin/
COPY LICENSE NOTICE packaging/THIRD_PARTY_NOTICES.txt /usr/share/doc/andon/
USER 10001
ENV ANDON_DATA=/data ANDON_LISTEN=:7700
VOLUME /data
EXPOSE 7700
HEALTHCHECK --interval=5s --start-period=30s CMD ["wget", "-qO/dev/null", "http://127.0.0.1:7700/readyz"]
ENTRYPOINT ["andon"]
CMD ["serve"]
