# Elastic Cloud on Kubernetes: the HTTP and transport CAs of Elasticsearch, Kibana and the rest.

# Clients get these. The HTTP one holds a leaf and may lack ca.crt, so it is no trust anchor.
exposed:
  - names: ["*-http-certs-public", "*-transport-certs-public"]
    labels: &managed {common.k8s.elastic.co/type: "*"}

engines:
  - name: eck
    owner: eck
    tier: interior
    mintedBy: operator
    writers: ["system:serviceaccount:*:*elastic-operator*", "system:serviceaccount:*:*eck-operator*"]
    secrets:
      - {role: ca, match: {names: ["*-http-ca-internal", "*-transport-ca-internal"], labels: *managed}}
