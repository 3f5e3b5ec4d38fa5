name: Release
on:
  push:
    tags: [v*]
permissions:
  contents: read
jobs:
  archive:
    strategy:
      matrix:
        # The oldest of each, since a binary needs the C library that it was built with, or a later one.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15-intel, macos-14]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - run: rustup toolchain install stable --profile minimal --target wasm32-unknown-unknown
      - name: Build the archive, and run it outside the checkout
        run: |
          archive=$(scripts/release)
          tar -xzf "$archive" -C "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"/strew-*/
          test "$(./strew --version)" = "strew ${GITHUB_REF_NAME#v}"
          ./strew render -o name examples/fleet
      - uses: actions/upload-artifact@v4
        with: {name: "archive-${{ matrix.runner }}", path: dist}

  image:
    needs: archive
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, architecture: amd64}
          - {runner: ubuntu-24.04-arm, architecture: arm64}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    permissions: {contents: read, packages: write}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: docker/login-action@v3
        with: {registry: "${{ vars.REGISTRY }}", username: "${{ github.actor }}", password: "${{ github.token }}"}
      - name: Build the image, run it, and push it
        env:
          REGISTRY: ${{ vars.REGISTRY }}
          ARCHITECTURE: ${{ matrix.architecture }}
        run: |
          image=$REGISTRY/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$ARCHITECTURE
          docker build -f deploy/Dockerfile -t "$image" .
          docker run --rm --read-only --tmpfs /tmp -v "$PWD/examples:/examples:ro" "$image" strew render /examples/fleet
          docker push "$image"

  publish:
    needs: [archive, image]
    runs-on: ubuntu-24.04
    permissions: {contents: write, packages: write}
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/download-artifact@v4
        with: {pattern: archive-*, path: dist, merge-multiple: true}
      - uses: docker/login-action@v3
        with: {registry: "${{ vars.REGISTRY }}", username: "${{ github.actor }}", password: "${{ github.token }}"}
      - uses: anchore/sbom-action@v0
        with: {file: Cargo.lock, output-file: dist/strew.spdx.json, upload-artifact: false, upload-release-assets: false}
      - name: Publish the image for both platforms, the chart and the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version=${GITHUB_REF_NAME#v}
          image=$REGISTRY/${GITHUB_REPOSITORY,,}
          docker buildx imagetools create --tag "$image:$version" "$image:$version-amd64" "$image:$version-arm64"
          sed -i "s|^  repository: strew$|  repository: $image|" deploy/chart/values.yaml
          helm package deploy/chart --version "$version" --app-version "$version" --destination dist
          helm push "dist/strew-$version.tgz" "oci://${image%/*}/charts"
          (cd dist && sha256sum -- *.tar.gz *.tgz *.json >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
