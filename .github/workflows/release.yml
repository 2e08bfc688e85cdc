# Pushing a tag vX.Y.Z pushes the module to a registry, signed and with its SBOM, and makes a release
# that holds the module, the chart, the command line and their checksums. The repository gives the
# variable REGISTRY (host and path) and the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  module-and-chart:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: azure/setup-helm@v4
      - run: scripts/check-version.sh "$GITHUB_REF_NAME"
      - run: EVERY_SHAPE=1 make test test-chart test-install
      - name: Package
        run: |
          helm package deploy/chart --destination dist
          cp annotated-policy.wasm dist
          mkdir module && scripts/module-lockfile.sh >module/Cargo.lock
      - uses: anchore/sbom-action@v0
        with:
          file: module/Cargo.lock
          format: spdx-json
          output-file: dist/sbom.spdx.json
          upload-artifact: false
          upload-release-assets: false
      - uses: actions/upload-artifact@v4
        with:
          name: module-and-chart
          path: dist

  command-line:
    strategy:
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.system }}
    # A Linux program needs a C library as new as the one that it was built on, so it is built in an older system.
    container: ${{ startsWith(matrix.system, 'ubuntu') && 'rust:1-bookworm' || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install --profile minimal --no-self-update
      - run: scripts/package-cli.sh
      - uses: actions/upload-artifact@v4
        with:
          name: command-line-${{ matrix.system }}
          path: dist

  publish:
    needs: [module-and-chart, command-line]
    runs-on: ubuntu-latest
    permissions:
      contents: write # makes the release
      id-token: write # cosign signs with the workflow's identity
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - uses: oras-project/setup-oras@v1
      - uses: sigstore/cosign-installer@v3

      - name: Write the checksums
        working-directory: dist
        run: sha256sum -- *.gz *.json *.tgz *.wasm >SHA256SUMS

      - name: Push the module that was tested, sign it and attach the SBOM
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          oras login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          cp dist/annotated-policy.wasm .
          make --assume-old annotated-policy.wasm push
          artifact="$REGISTRY/pki-contract@$(oras resolve "$REGISTRY/pki-contract:$GITHUB_REF_NAME")"
          cosign sign --yes "$artifact"
          cosign attest --yes --type spdxjson --predicate dist/sbom.spdx.json "$artifact"

      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
