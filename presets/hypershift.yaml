# HyperShift: the signers and leaves of a hosted control plane, each leaf held to its trust domain.
# Where HyperShift's docs and code differ in a name, both are listed.

engines:
  - name: hypershift signers
    owner: hypershift
    tier: interior
    mintedBy: operator
    secrets:
      - role: ca
        createOnce: true
        match:
          names:
            - root-ca
            - etcd-signer
            - etcd-metrics-signer
            - konnectivity-signer
            - kas-aggregator-client-signer
            - aggregator-client-signer
            - kube-control-plane-signer
            - kube-apiserver-to-kubelet-signer
            - system-admin-signer
            - hcco-signer
            - kas-bootstrap-container-signer
            - cluster-signer-ca
            - csr-signer
            - ignition-server-ca-cert
            - ignition-server-ca
            - metrics-proxy-ca-cert
            - endpoint-resolver-ca
      # The operator makes this CA anew when it starts and finds its serving Secret lost.
      - {role: ca, match: {namespaces: [hypershift], names: [webhook-serving-ca]}}
      # The break-glass signers get a new key every few days, and their bundles keep the old certificates.
      - role: ca
        match: {names: [customer-system-admin-signer, sre-system-admin-signer]}
        generationAnnotation: auth.openshift.io/certificate-not-after
      # A self-signed CA that also serves.
      - {role: credentials, match: {names: [capi-webhooks-tls]}}
    configMaps:
      - names:
          - root-ca
          - etcd-ca
          - etcd-metrics-ca
          - konnectivity-ca-bundle
          - aggregator-client-ca
          - client-ca
          - kubelet-client-ca
          - oauth-master-ca-bundle
          - customer-system-admin-signer-ca
          - sre-system-admin-signer-ca
          - total-client-ca

  # On OpenShift the service CA writes some serving Secrets, on its own terms.
  - name: openshift service CA
    owner: hypershift
    tier: interior
    secrets:
      - {role: leaf, match: {annotations: {service.beta.openshift.io/originating-service-name: "*"}}}
      - {role: leaf, match: {annotations: {service.alpha.openshift.io/originating-service-name: "*"}}}

  - name: hypershift leaves
    owner: hypershift
    tier: interior
    mintedBy: operator
    secrets:
      # With unmanaged etcd, the client certificate comes from that etcd's own CA.
      - {role: leaf, match: {names: [etcd-client-tls], dataKeys: [etcd-client-ca.crt]}}

      - role: leaf
        match: {names: [kas-server-crt, kas-server-private-crt, mcs-crt]}
        usages: [server auth]
        issuerNames: [root-ca]
        signedBy: root-ca
        signerConfigMap: root-ca
        maxDuration: &year 8760h
        renewBefore: &month 720h
      - role: leaf
        match:
          names:
            - openshift-apiserver-cert
            - openshift-oauth-apiserver-cert
            - openshift-controller-manager-cert
            - openshift-route-controller-manager-cert
            - cluster-policy-controller-cert
            - kcm-server
            - scheduler-server
            - cvo-server
            - ingress-crt
            - oauth-server-crt
            - ignition-server
            - node-tuning-operator-tls
            - packageserver-cert
            - olm-operator-serving-cert
            - catalog-operator-serving-cert
            - cluster-image-registry-operator
            - cluster-storage-operator-serving-cert
            - csi-snapshot-controller-operator-serving-cert
            - multus-admission-controller-secret
            - network-node-identity-secret
            - ovn-control-plane-metrics-cert
            - aws-pod-identity-webhook-serving-cert
            - aws-ebs-csi-driver-operator-serving-cert
            - aws-ebs-csi-driver-controller-metrics-serving-cert
            - azure-workload-identity-webhook-serving-cert
            - azure-disk-csi-driver-operator-serving-cert
            - azure-disk-csi-driver-controller-metrics-serving-cert
            - azure-file-csi-driver-operator-serving-cert
            - azure-file-csi-driver-controller-metrics-serving-cert
        usages: [client auth, server auth]
        issuerNames: [root-ca]
        signedBy: root-ca
        signerConfigMap: root-ca
        maxDuration: *year
        renewBefore: *month

      - role: leaf
        match: {names: [etcd-client-tls]}
        usages: [client auth]
        issuerNames: [etcd-signer]
        signedBy: etcd-signer
        signerConfigMap: etcd-ca
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [etcd-server-tls, etcd-peer-tls, etcd-*-server-tls, etcd-*-peer-tls]}
        usages: [client auth, server auth]
        issuerNames: [etcd-signer]
        signedBy: etcd-signer
        signerConfigMap: etcd-ca
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [etcd-metrics-client-tls]}
        usages: [client auth]
        issuerNames: [etcd-metrics-signer]
        signedBy: etcd-metrics-signer
        signerConfigMap: etcd-metrics-ca
        maxDuration: *year
        renewBefore: *month

      - role: leaf
        match: {names: [konnectivity-server, konnectivity-cluster]}
        usages: [server auth]
        issuerNames: [konnectivity-signer]
        signedBy: konnectivity-signer
        signerConfigMap: konnectivity-ca-bundle
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [konnectivity-client, konnectivity-agent]}
        usages: [client auth]
        issuerNames: [konnectivity-signer]
        signedBy: konnectivity-signer
        signerConfigMap: konnectivity-ca-bundle
        maxDuration: *year
        renewBefore: *month

      - role: leaf
        match: {names: [kas-aggregator-crt]}
        usages: [client auth]
        issuerNames: [aggregator-signer, aggregator-client-signer]
        signedBy: [kas-aggregator-client-signer, aggregator-client-signer]
        signerConfigMap: aggregator-client-ca
        maxDuration: *year
        renewBefore: *month
      # `client-ca` bundles several trust domains, so these are checked against the signer itself.
      - role: leaf
        match: {names: [kube-scheduler-client, kube-controller-manager, kube-controller-manager-client]}
        usages: [client auth]
        issuerNames: [kube-control-plane-signer]
        signedBy: kube-control-plane-signer
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [kas-kubelet-client-crt]}
        usages: [client auth]
        issuerNames: [kube-apiserver-to-kubelet-signer]
        signedBy: kube-apiserver-to-kubelet-signer
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [system-admin-client]}
        usages: [client auth]
        issuerNames: [admin-kubeconfig-signer]
        signedBy: system-admin-signer
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [hcco-client]}
        usages: [client auth]
        issuerNames: [hcco-signer]
        signedBy: hcco-signer
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [kas-bootstrap-container-client]}
        usages: [client auth]
        issuerNames: [kas-bootstrap-container-signer]
        signedBy: kas-bootstrap-container-signer
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match:
          names:
            - kas-bootstrap-client
            - openshift-authenticator-cert
            - metrics-client
            - "*-service-account-kubeconfig"
            - aws-pod-identity-webhook-kubeconfig
            - azure-workload-identity-webhook-kubeconfig
        usages: [client auth]
        issuerNames: [kube-csr-signer, csr-signer]
        signedBy: [cluster-signer-ca, csr-signer]
        maxDuration: *year
        renewBefore: *month

      - role: leaf
        match: {names: [ignition-server-serving-cert]}
        usages: [server auth]
        issuerNames: [ignition-root-ca, ignition-server-ca]
        signedBy: [ignition-server-ca-cert, ignition-server-ca]
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [metrics-proxy-serving-cert]}
        usages: [server auth]
        issuerNames: [metrics-proxy-ca]
        signedBy: metrics-proxy-ca-cert
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {names: [endpoint-resolver-serving-cert]}
        usages: [server auth]
        issuerNames: [endpoint-resolver-ca]
        signedBy: endpoint-resolver-ca
        maxDuration: *year
        renewBefore: *month
      - role: leaf
        match: {namespaces: [hypershift], names: [manager-serving-cert]}
        usages: [server auth]
        issuerNames: [hypershift-webhook-ca]
        signedBy: webhook-serving-ca
        maxDuration: *year
        renewBefore: *month

      # Short-lived, and signed by whichever break-glass signer is current.
      - role: leaf
        match: {names: [customer-system-admin-client-cert-key, sre-system-admin-client-cert-key]}
        usages: [client auth]
      - {role: credentials, match: {names: [sa-signing-key]}}
