# A write that the contract from `init` does not allow. Put the name of a ClusterIssuer of yours for `corp`.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: sub-ca, namespace: default}
spec:
  isCA: true
  commonName: sub-ca
  secretName: sub-ca
  issuerRef: {kind: ClusterIssuer, name: corp}
