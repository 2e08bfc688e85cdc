# Cozystack: who owns each engine's PKI, and what a tenant receives whole.
# Order matters: the first engine with a matching entry wins, and trust anchors are tried before all.

exposed:
  # The lineage webhook sets the first label, and application definitions select by the other two.
  - labels: {internal.cozystack.io/tenantresource: "true"}
  - labels: {internal.cozystack.io/tenant-ca: "true"}
  - labels: {apps.cozystack.io/user-secret: "true"}
  # The charts' Roles grant these by name, whatever their labels.
  - namespaces: &tenants [tenant-*]
    names:
      - bucket-*-credentials
      - clickhouse-*-credentials
      - harbor-*-credentials
      - mariadb-*-credentials
      - mongodb-*-credentials
      - nats-*-credentials
      - opensearch-*-credentials
      - postgres-*-credentials
      - rabbitmq-*-credentials
      - rabbitmq-*-default-user
      - redis-*-auth
      - qdrant-*-apikey
      - vpn-*-urls
      - grafana-admin-password
      - kubeconfig-tenant-*

tenantRoles:
  - names: ["*-dashboard-resources"]

kinds: [ApplicationDefinition, TenantProjection]

optOutLabels: {cozystack.io/system: "true"}

# cert-manager's own requests come from Certificates, which are judged already.
trustedRequesters: ["system:serviceaccount:cozy-cert-manager:*"]

engines:
  - name: postgres
    owner: cloudnative-pg
    tier: interior
    mintedBy: operator
    writers: [&cloudnative-pg "system:serviceaccount:cozy-postgres-operator:postgres-operator-cloudnative-pg"]
    match: {namespaces: *tenants}
    secrets:
      # The backup examples keep the certificate of an S3 server under this name. With a key, it is an
      # application's CA after all.
      - {role: ca, match: {names: [postgres-*-ca, "!*-cnpg-backup-ca"]}}
      - {role: ca, match: {names: [postgres-*-cnpg-backup-ca], material: &keyed [ca-key, private-key]}}
      - {role: leaf, match: {names: [postgres-*-server]}, anchor: [postgres-*.tenant-ca, postgres-*-ca-cert]}
      - {role: leaf, match: {names: [postgres-*-replication]}}

  - name: kafka
    owner: strimzi
    tier: interior
    mintedBy: operator
    writers: ["system:serviceaccount:cozy-kafka-operator:strimzi-cluster-operator"]
    match: {namespaces: *tenants}
    secrets:
      - role: trust-anchor
        match: {names: [kafka-*-cluster-ca-cert, kafka-*-clients-ca-cert]}
        extraKeys: [ca.p12, ca.password, ca-*.crt]
      - role: ca
        match: {names: [kafka-*-cluster-ca, kafka-*-clients-ca]}
        generationAnnotation: strimzi.io/ca-key-generation
      - {role: leaf, match: {names: [kafka-*-kafka-brokers]}, anchor: kafka-*-cluster-ca-cert}
      - {role: leaf, match: {names: [kafka-*-zookeeper-nodes, kafka-*-cluster-operator-certs]}}

  - name: mongodb
    owner: percona-psmdb
    tier: interior
    mintedBy: cert-manager
    writers:
      - &cert-manager system:serviceaccount:cozy-cert-manager:cert-manager
      - system:serviceaccount:cozy-mongodb-operator:mongodb-operator-psmdb-operator
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [mongodb-*-ca-cert]}} # key-bearing, despite its name
      - {role: leaf, match: {names: [mongodb-*-ssl]}, anchor: mongodb-*.tenant-ca}
      - {role: leaf, match: {names: [mongodb-*-ssl-internal]}}

  - name: nats, qdrant, rabbitmq
    owner: cert-manager
    tier: interior
    mintedBy: cert-manager
    writers: [*cert-manager]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [nats-*-ca, qdrant-*-ca, rabbitmq-*-ca]}}
      - {role: leaf, match: {names: [nats-*-tls]}, anchor: [nats-*.tenant-ca, nats-*-ca-cert]}
      - {role: leaf, match: {names: [qdrant-*-tls]}, anchor: [qdrant-*.tenant-ca, qdrant-*-ca-cert]}
      - {role: leaf, match: {names: [rabbitmq-*-tls]}, anchor: [rabbitmq-*.tenant-ca, rabbitmq-*-ca-cert]}

  - name: redis, mariadb
    owner: cert-manager
    tier: interior
    mintedBy: cert-manager
    writers: [*cert-manager]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [redis-*-ca-tls, mariadb-*-ca-tls]}}
      - {role: leaf, match: {names: [redis-*-tls]}, anchor: [redis-*.tenant-ca, redis-*-ca-cert]}
      - {role: leaf, match: {names: [mariadb-*-tls]}, anchor: [mariadb-*.tenant-ca, mariadb-*-ca-cert]}

  - name: opensearch
    owner: cert-manager
    tier: interior
    mintedBy: cert-manager
    writers: [*cert-manager]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [opensearch-*-http-ca]}}
      - {role: leaf, match: {names: [opensearch-*-http-server]}, anchor: [opensearch-*.tenant-ca, opensearch-*-ca-cert]}

  # Where a chart does not use cert-manager, these two operators write their own. Either may still
  # be told to ask cert-manager, so neither has `mintedBy`.
  - name: mariadb operator
    owner: mariadb-operator
    tier: interior
    writers: ["system:serviceaccount:cozy-mariadb-operator:mariadb-operator", *cert-manager]
    match: {namespaces: *tenants}
    secrets:
      # As for postgres.
      - {role: ca, match: {names: [mariadb-*-ca, "!*-mariadb-backup-ca"]}}
      - {role: ca, match: {names: [mariadb-*-mariadb-backup-ca], material: *keyed}}
      - {role: leaf, match: {names: [mariadb-*-cert, "!*-ca-cert"]}}

  - name: opensearch operator
    owner: opensearch-operator
    tier: interior
    writers: ["system:serviceaccount:cozy-opensearch-operator:opensearch-operator-controller-manager", *cert-manager]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [opensearch-*-ca]}}
      - {role: leaf, match: {names: [opensearch-*-cert, "!*-ca-cert"]}}

  # `kubernetes-a-talos-ca` is the Talos CA of `a` or Kamaji's CA of `a-talos`. Only Kamaji writes ca.key.
  - name: kubernetes
    owner: kamaji
    tier: interior
    mintedBy: operator
    writers: [&kamaji "system:serviceaccount:cozy-kamaji:kamaji-controller-manager"]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [kubernetes-*-talos-ca], dataKeys: [ca.key]}}

  - name: talos
    owner: cert-manager
    tier: interior
    mintedBy: cert-manager
    writers: [*cert-manager]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [kubernetes-*-talos-ca]}}
      - {role: leaf, match: {names: [kubernetes-*-talos-tls-cert]}}

  - name: kubernetes
    owner: kamaji
    tier: interior
    mintedBy: operator
    writers: [*kamaji]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [kubernetes-*-ca]}}
      # The one key that is exposed by design: the tenant administers its own cluster.
      - role: credentials
        match:
          names: [kubernetes-*-admin-kubeconfig]
          labels: {apps.cozystack.io/application.kind: Kubernetes}
        exposableKubeconfigs: [admin.conf, admin.svc, super-admin.conf, super-admin.svc]
      # Kamaji's Cluster API provider copies the admin kubeconfig to `R-kubeconfig`.
      - role: credentials
        match: {names: [kubernetes-*-kubeconfig], labels: {kamaji.clastix.io/component: capi}}
        writers: ["system:serviceaccount:cozy-cluster-api:*"]
      # The OIDC kubeconfig is the chart's, and holds no key.
      - {role: credentials, match: {names: [kubernetes-*-certificate, kubernetes-*-kubeconfig, "!*-oidc-kubeconfig"]}}

  - name: etcd
    owner: cert-manager
    tier: interior
    mintedBy: cert-manager
    writers: [*cert-manager]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [etcd-ca-tls, etcd-peer-ca-tls]}}
      - {role: leaf, match: {names: [etcd-server-tls, etcd-peer-tls, etcd-client-tls]}}

  - name: seaweedfs
    owner: cert-manager
    tier: interior
    mintedBy: cert-manager
    writers: [*cert-manager]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [seaweedfs-ca-cert, seaweedfs-*-ca-cert]}} # key-bearing, despite its name
      - {role: leaf, match: {names: [seaweedfs-*-cert, "!seaweedfs-ca-cert"]}}

  # The controller or a chart writes these, for any engine.
  - name: tenant trust
    tier: interior
    secrets:
      - {role: trust-anchor, match: {names: ["*.tenant-ca"]}}
      - {role: trust-anchor, match: {labels: {internal.cozystack.io/tenant-ca: "true"}}}
      - {role: trust-anchor, match: {namespaces: *tenants, names: ["*-ca-cert"], exposed: true}} # the earlier name

  # After the engines above, so that their entries win.
  - name: edge
    owner: cert-manager
    tier: edge
    secrets:
      - {role: leaf, match: {issuers: [ClusterIssuer/letsencrypt-*, Issuer/cozystack-gateway]}}
      - {role: leaf, match: {labels: {cozystack.io/wildcard-secret-copy: "true"}}}

  # The engines from here on only warn. They come last, so that they soften no entry above.
  - name: postgres of harbor, grafana, alerta, seaweedfs
    warnOnly: true
    owner: cloudnative-pg
    tier: interior
    mintedBy: operator
    writers: [*cloudnative-pg]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [harbor-*-db-ca, grafana-db-ca, alerta-db-ca, seaweedfs-db-ca]}}
      - role: leaf
        match:
          names:
            - harbor-*-db-server
            - harbor-*-db-replication
            - grafana-db-server
            - grafana-db-replication
            - alerta-db-server
            - alerta-db-replication
            - seaweedfs-db-server
            - seaweedfs-db-replication

  # ComputePlane is the kubernetes chart under the fixed release name `computeplane-cluster`.
  - name: computeplane talos
    warnOnly: true
    owner: cert-manager
    tier: interior
    mintedBy: cert-manager
    writers: [*cert-manager]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [computeplane-cluster-talos-ca]}}
      - {role: leaf, match: {names: [computeplane-cluster-talos-tls-cert]}}

  - name: computeplane
    warnOnly: true
    owner: kamaji
    tier: interior
    mintedBy: operator
    writers: [*kamaji]
    match: {namespaces: *tenants}
    secrets:
      - {role: ca, match: {names: [computeplane-cluster-ca]}}
      - role: credentials
        match: {names: [computeplane-cluster-kubeconfig]}
        writers: ["system:serviceaccount:cozy-cluster-api:*"]
      # The tenant is not meant to administer this cluster, so its admin kubeconfig is not exposable.
      # The chart's Role grants it all the same, and gets a warning.
      - role: credentials
        match:
          names: [computeplane-cluster-*-certificate, computeplane-cluster-*-kubeconfig, "!*-oidc-kubeconfig"]

  # Helm generates it, with no DNS name, so it is held to no shape.
  - name: vpn
    warnOnly: true
    owner: helm
    tier: interior
    match: {namespaces: *tenants}
    secrets:
      - {role: credentials, match: {names: [vpn-*-vpn-tls]}}

certificates:
  # A ClusterIssuer is trusted across namespaces, so it must not vouch for another tenant's service.
  - match: {namespaces: *tenants, issuers: ["*ClusterIssuer*/*"]}
    allow: {serviceNamespaces: ["{namespace}"]}

stamps:
  - match: {names: ["*.tenant-ca"]}
    labels: {internal.cozystack.io/tenant-ca: "true"}

caSources:
  - match: {labels: {internal.cozystack.io/publish-ca-cert: "true"}}
    keyAnnotation: internal.cozystack.io/publish-ca-cert-key

copies:
  - {match: {labels: {internal.cozystack.io/ca-cert-copy: "true"}}, neverAdopts: true, needsOwner: true}
  - {match: {labels: {cozystack.io/wildcard-secret-copy: "true"}}, neverAdopts: true}
