presets: []
exposed: [{labels: {shared: "true"}}]
tenantRoles: [{names: [tenant]}]
engines: [{name: db, secrets: [{match: {names: [db-tls, db-client]}, role: leaf}]}]
certificates: [{allow: {dnsNames: ["*.{namespace}.svc"]}}]
custody:
  - {name: root, namespaces: [pki], names: [ca]}
  - {name: others, namespaces: [pki], names: [ca-2, ca-3, ca-4]}
  - {name: signer, namespaces: [pki], names: [signer], readers: []}
