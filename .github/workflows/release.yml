# Pushing a tag vX.Y.Z publishes the module, signed and with its SBOM. The repository gives the
# variable REGISTRY (host and path) and the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write # cosign signs with the workflow's identity
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: oras-project/setup-oras@v1
      - uses: sigstore/cosign-installer@v3

      - name: Check the tag and the registry
        run: |
          grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          test -n "$REGISTRY"

      - name: Build and test
        run: |
          sudo apt-get update
          sudo apt-get install -y clang llvm
          rustup update stable
          make test

      - uses: anchore/sbom-action@v0
        with:
          file: Cargo.lock
          format: spdx-json
          output-file: sbom.spdx.json
          upload-release-assets: false

      - name: Push, sign and attach the SBOM
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          oras login "${REGISTRY%%/*}" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          make push
          artifact="$REGISTRY/pki-contract@$(oras resolve "$REGISTRY/pki-contract:$GITHUB_REF_NAME")"
          cosign sign --yes "$artifact"
          cosign attest --yes --type spdxjson --predicate sbom.spdx.json "$artifact"
