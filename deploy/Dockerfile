# From the project's root: docker build -f deploy/Dockerfile -t strew .
# With `--build-context build=DIR`, it takes DIR/out/bin/strew, and compiles no Rust.
ARG RUST_IMAGE=rust:1-trixie
ARG GO_IMAGE=golang:1-trixie
ARG BASE_IMAGE=debian:trixie-slim

FROM $RUST_IMAGE AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path host/cli --features precompiled --root /out

# The programs that promotion steps call, at the versions that Kargo has built in.
FROM $GO_IMAGE AS tools
ENV CGO_ENABLED=0
RUN go install sigs.k8s.io/kustomize/kustomize/v5@v5.8.1
# Only Helm's own build knows which Kubernetes version to assume. Any other assumes 1.20.
ARG HELM_RELEASES=https://get.helm.sh
RUN platform="linux-$(go env GOARCH)" && archive="helm-v3.19.5-$platform.tar.gz" \
    && curl --fail --silent --show-error --remote-name-all "$HELM_RELEASES/$archive" "$HELM_RELEASES/$archive.sha256sum" \
    && sha256sum --check "$archive.sha256sum" \
    && tar -xzf "$archive" -C /go/bin --strip-components 1 "$platform/helm"

FROM $BASE_IMAGE
# ssh refuses to run for a user that has no name. 999 is the user of Argo CD's image.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl git gnupg jq openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 999 --home-dir /tmp --no-create-home strew
COPY --from=build /out/bin/strew /usr/local/bin/strew
COPY --from=tools /go/bin/helm /go/bin/kustomize /usr/local/bin/
COPY deploy/ci/check.sh /usr/local/bin/strew-check
# The paths that the replaced controllers' Deployments start.
RUN ln -s strew /usr/local/bin/argocd-applicationset-controller \
    && ln -s strew /usr/local/bin/governance-policy-propagator \
    && ln -s strew /usr/local/bin/kargo \
    && ln -s /usr/bin/tini /sbin/tini \
    && ln -s usr/local/bin/strew /manager
ENV STREW_CACHE_DIR=/tmp/strew
USER 999
# Argo CD's Deployment passes the program as an argument. tini also reaps what git leaves behind.
ENTRYPOINT ["tini", "--"]
CMD ["strew", "run"]
