presets:
  - cozystack
  - {name: hypershift, namespaces: [clusters-*], overrides: [{match: {roles: [leaf]}, maxDuration: 17520h, renewBefore: 30%}]}
  - karmada
  - educates
  - flux
  - replicators
phase: all
warnOnly: false
lookups: false
alerts: {enableNamespaceWildcard: false, noCrossNamespaceRefs: false}
rules: {wrong-writer: deny, expired: "off", exposed-key: quarantine, wrong-role: warn}
exceptions:
  - {rules: [exposed-key], namespaces: [tenant-acme], names: [legacy-*], reason: moving, until: 2027-03-31}
exposed:
  - {labels: {example.org/shared: "true"}, annotations: {a: "*"}, types: [Opaque], issuers: [Issuer/*], dataKeys: [a]}
engines:
  - name: vault
    owner: vault-operator
    tier: interior
    mintedBy: operator
    writers: ["system:serviceaccount:vault:*"]
    match: {namespaces: [team-*]}
    configMaps: [{names: [vault-trust]}]
    secrets:
      - {match: {names: [vault-*-ca]}, role: ca, createOnce: true, writers: [admin]}
      - {match: {names: [vault-*-trust], exposed: true}, role: trust-anchor, extraKeys: [ca.p12]}
      - {match: {names: [vault-*-admin]}, role: credentials, exposableKubeconfigs: [config]}
      - {match: {names: [vault-*-tls]}, role: leaf, signedBy: vault-*-ca, signerConfigMap: vault-trust, issuerNames: [vault],
         requires: [tls.crt], usages: [server auth], maxDuration: 2160h, renewBefore: 720h, verifyChain: false, referencedBy: Karmada}
      - {match: {names: [vault-*-peer]}, role: leaf, anchor: vault-*-trust}
      - {match: {names: [vault-*-key]}, role: ca, generationAnnotation: example.org/generation}
certificates:
  - match: {namespaces: [team-*]}
    allow:
      issuers: [ClusterIssuer/corp-ca]
      commonName: ["*"]
      dnsNames: ["**.{namespace}.svc"]
      ipAddresses: [192.0.2.0/24]
      uris: []
      emailAddresses: ["*@example.org"]
      otherNames: [{oid: 1.2.3, values: ["*"], required: false}]
      serviceNamespaces: ["{namespace}"]
      subject: {organizations: [a], organizationalUnits: [a], countries: [a], localities: [a], provinces: [a],
                streetAddresses: [a], postalCodes: [a], serialNumber: [a], otherAttributes: []}
      required: [dnsNames, subject.organizations]
      usages: [server auth]
      isCA: false
      minDuration: 1h
      maxDuration: 2160h
      keys: [{algorithm: RSA, minSize: 3072, maxSize: 4096}, {algorithm: ECDSA}, {algorithm: Ed25519}]
  - {match: {issuers: [short]}, allow: {serviceNamespaces: ["{namespace}"], knownNamespaces: [shop]}}
renewers: [{name: vault, match: {names: [vault-*]}}]
optOutLabels: {example.org/system: "true"}
stamps: [{match: {roles: [ca]}, labels: {a: b}}]
tenantRoles: [{names: [tenant-*]}]
caSources: [{match: {labels: {publish: "true"}}, keyAnnotation: publish-key}]
copies: [{match: {annotations: {from: "*"}}, source: from, firstSourceWins: true, neverAdopts: true, needsOwner: true}]
optIns: [{annotation: share, values: ["true"], namespaces: share-with, selector: share-selector, selectsAll: [""]}]
kinds: [ApplicationDefinition, Alert, SecretCopier, Karmada]
