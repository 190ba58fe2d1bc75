FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/usr/bin/ledge ./cmd/ledge \
 && install -d -m 1777 /out/tmp \
 && install -d -o 65532 -g 65532 -m 0700 /out/data \
 && install -D -m 0644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt

FROM scratch
COPY --from=build /out /
USER 65532:65532
ENV PATH=/usr/bin LEDGE_DATA=/data LEDGE_LISTEN=:9000 LEDGE_ADMIN_LISTEN=:9001
VOLUME /data
EXPOSE 9000 9001
ENTRYPOINT ["ledge"]
CMD ["serve"]
