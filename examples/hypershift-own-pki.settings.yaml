presets:
  - name: hypershift
    overrides:
      - match: {namespaces: [clusters-demo]}
        issuerNames: [corp-ca]
        signedBy: []
        maxDuration: 262800h
        createOnce: false
