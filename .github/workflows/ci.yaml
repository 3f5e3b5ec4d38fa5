name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages, as root.
    container: rust:1-trixie
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version-file: gocompat/oracle/go.mod}
      - uses: actions/setup-node@v4
        with: {node-version: lts/*}
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - run: rustup component add clippy rustfmt
      - run: apt-get update -qq && apt-get install -qq --yes python3-venv
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/strew
            /usr/local/cargo/registry
          key: ci-${{ hashFiles('Cargo.lock', 'scripts/provision') }}
          restore-keys: ci-
      - run: .ci/run
  advisories:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      # It needs the network, which .ci/run does not assume.
      - uses: EmbarkStudios/cargo-deny-action@v2
        with: {command: check advisories}
