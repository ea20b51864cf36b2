# The webhook server. From the repository's top folder:
#   docker build -f docs/Dockerfile -t perfprune .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /image/perfprune ./cmd/perfprune \
    && mkdir -m 1777 /image/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# A run's zip of logs is unpacked from a file in /tmp.
COPY --from=build --chown=65532:65532 /image/ /
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/perfprune"]
CMD ["serve", "--listen", ":8080"]
