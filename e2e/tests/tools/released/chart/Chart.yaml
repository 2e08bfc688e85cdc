apiVersion: v2
name: pki-contract
description: Keeps private keys away from tenants and enforces who owns each PKI
version: 0.1.0
appVersion: 0.1.0
