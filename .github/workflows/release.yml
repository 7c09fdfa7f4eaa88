# Builds the three desktop programs and the page from a tag, and attaches them to a release.
# The scripts that it calls have been run on Linux. The workflow itself is linted, and untried.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, what: program linux-x86_64 }
          - { runner: windows-latest, what: program windows-x86_64 }
          - { runner: macos-latest, what: program macos-arm64 }
          - { runner: ubuntu-latest, what: site }
    runs-on: ${{ matrix.runner }}
    env:
      # Where the page is served, for the programs' "Copy link".
      UPSWEEP_SITE: ${{ vars.UPSWEEP_SITE }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
        shell: bash
      - run: .ci/package ${{ matrix.what }}
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.what }}
          path: target/dist/*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
