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
      - run: .ci/run
