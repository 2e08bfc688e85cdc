apiVersion: v2
name: pki-contract
description: Keeps private keys away from tenants and enforces who owns each PKI
version: 0.2.0
appVersion: 0.2.0
# The policies' matchConditions are stable from this release.
kubeVersion: ">=1.30.0-0"
