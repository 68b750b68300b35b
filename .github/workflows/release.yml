name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # Debian 12, whose builds run on Ubuntu 22.04. `make dist` checks that.
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: make dist
      - name: The tag names this version
        run: test "v$(target/release/crew --version | cut -d ' ' -f 2)" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist

  try:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: packages
      - name: It runs on the oldest system
        run: |
          mkdir unpacked
          tar -xzf packages/*.tar.gz --strip-components 1 -C unpacked
          docker run --rm --volume "$PWD/unpacked:/crew-qa:ro" ubuntu:22.04 /crew-qa/bin/term-act run --expect hello -- echo hello
          cp packages/*.tgz crew-qa.tgz
      - uses: ./
        with:
          package: crew-qa.tgz
          args: fixtures/trips --journey fixtures/trips.journey

  publish:
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum crew-qa-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "CHANGELOG.md lists what has changed." crew-qa-* SHA256SUMS
