# A small cluster to try the commands on: cert-manager, Linkerd, an ingress controller and three teams.
# It has five mistakes, which stand at the end. Its keys were made for this file and protect nothing.
#
#   pki-contract init examples/cluster.yaml > contract.yaml
#   pki-contract check --settings contract.yaml examples/cluster.yaml
#
# The certificates last for decades. To see Linkerd's CA near its end, pass --at 2060-01-01.
#
# The company's root, the CA below it, and the ClusterIssuer that signs for every team.
apiVersion: v1
kind: Secret
metadata: {name: corp-root, namespace: cert-manager}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBYjCCAQigAwIBAgIIETuKSt6PZT4wCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzUwMTAxMDAwMDAwWjAUMRIw
    EAYDVQQDDAlDb3JwIFJvb3QwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS/5o3G
    hqoUlfxqapfM5z6aOaXMVv5km5b2pAXEqjjB29CD8c1wBngLYWHWbkW3LuI93cAk
    U7VrufEc+ztn55A0o0IwQDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBT0807O
    dc/C2eLJ2Qf2mf4TU39tLzAOBgNVHQ8BAf8EBAMCAYYwCgYIKoZIzj0EAwIDSAAw
    RQIhAMFqVF61R66nWhvhAH3oG19mzp9Bv6/ZFAlk0hmczrukAiBNH/wNWbKo1Pgu
    G5IsJ7DQoJk3lMIhPN2A+lxUcNeYmQ==
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgdoEYP4ICcYV3Z1Z/
    DraM+az+dG01BfUSIqJ8Y1eMT6yhRANCAAS/5o3GhqoUlfxqapfM5z6aOaXMVv5k
    m5b2pAXEqjjB29CD8c1wBngLYWHWbkW3LuI93cAkU7VrufEc+ztn55A0
    -----END PRIVATE KEY-----
---
apiVersion: v1
kind: Secret
metadata: {name: corp-ca, namespace: cert-manager}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBhTCCASygAwIBAgIIfS8zqDPZOMswCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzAwMTAxMDAwMDAwWjAXMRUw
    EwYDVQQDDAxDb3JwIElzc3VpbmcwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT0
    LSsVBt9ixoV/KVaA3KIhv4lktllwfeWxDlqYjgPbz0eovJ6N+2eF0g3i+VTK5hSf
    D+cme8dZu0404q7zYbEFo2MwYTAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTD
    5Ff38eyL/A6g3zjmudjMSisxJzAOBgNVHQ8BAf8EBAMCAYYwHwYDVR0jBBgwFoAU
    9PNOznXPwtniydkH9pn+E1N/bS8wCgYIKoZIzj0EAwIDRwAwRAIgF7gl2M0UZ35n
    4F9kkaP/EAJHTPeUA+YHQX8zDmswt7MCIG9uJxjZlRC7wWEQBfeDVoT62PaLa3RG
    QZLsgIJSoGel
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgkA4uRQjKztK/hjbi
    wrDT4zCcp1Phy4gGdYF+ZReloCGhRANCAAT0LSsVBt9ixoV/KVaA3KIhv4lktllw
    feWxDlqYjgPbz0eovJ6N+2eF0g3i+VTK5hSfD+cme8dZu0404q7zYbEF
    -----END PRIVATE KEY-----
  ca.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBYjCCAQigAwIBAgIIETuKSt6PZT4wCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzUwMTAxMDAwMDAwWjAUMRIw
    EAYDVQQDDAlDb3JwIFJvb3QwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAS/5o3G
    hqoUlfxqapfM5z6aOaXMVv5km5b2pAXEqjjB29CD8c1wBngLYWHWbkW3LuI93cAk
    U7VrufEc+ztn55A0o0IwQDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBT0807O
    dc/C2eLJ2Qf2mf4TU39tLzAOBgNVHQ8BAf8EBAMCAYYwCgYIKoZIzj0EAwIDSAAw
    RQIhAMFqVF61R66nWhvhAH3oG19mzp9Bv6/ZFAlk0hmczrukAiBNH/wNWbKo1Pgu
    G5IsJ7DQoJk3lMIhPN2A+lxUcNeYmQ==
    -----END CERTIFICATE-----
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: corp}
spec:
  ca: {secretName: corp-ca}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cert-manager}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cert-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cert-manager}
subjects:
  - {kind: ServiceAccount, namespace: cert-manager, name: cert-manager}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cert-manager-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
  - {apiGroups: [cert-manager.io], resources: [certificates, certificaterequests, issuers], verbs: [create, update]}
---
# The ingress controller reads every Secret, as most do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ingress}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ingress}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ingress}
subjects:
  - {kind: ServiceAccount, namespace: ingress, name: ingress-nginx}
---
# The mesh's CA. Its root's key is kept outside the cluster.
apiVersion: v1
kind: Secret
metadata:
  name: linkerd-identity-issuer
  namespace: linkerd
  labels: {linkerd.io/control-plane-component: identity}
stringData:
  crt.pem: |
    -----BEGIN CERTIFICATE-----
    MIIBqjCCAU+gAwIBAgIIcYOf1dg1izYwCgYIKoZIzj0EAwIwJTEjMCEGA1UEAwwa
    cm9vdC5saW5rZXJkLmNsdXN0ZXIubG9jYWwwIBcNMjUwMTAxMDAwMDAwWhgPMjA2
    MDAxMjEwMDAwMDBaMCkxJzAlBgNVBAMMHmlkZW50aXR5LmxpbmtlcmQuY2x1c3Rl
    ci5sb2NhbDBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABABRJsGHWOxAPMizSUXN
    IOzAyn/HZqCqq66DYVUUk2N7x2/YKWwEr2dYS3hKd8jn9pI95xKn9M/yF0FJncoT
    bPKjYzBhMA8GA1UdEwEB/wQFMAMBAf8wHQYDVR0OBBYEFMrAuNRIHZlzN/nQg+ZY
    4Ofrq5YIMA4GA1UdDwEB/wQEAwIBhjAfBgNVHSMEGDAWgBQKM5gsiihMO4CiwTZY
    idgkMAwvWDAKBggqhkjOPQQDAgNJADBGAiEAwmb59UZEVSD9qg8BvexE4kAokJrC
    OVzeqaO/OW738cwCIQCq9UmlRck+1mNqZl4nqUnj4HZ55Ha9LbxtkAm9z/81Gg==
    -----END CERTIFICATE-----
  key.pem: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgB1tM/07X8u0ZhUWm
    04FlwglXd4gsjFdb9ZzolQtR/pmhRANCAAQAUSbBh1jsQDzIs0lFzSDswMp/x2ag
    qquug2FVFJNje8dv2ClsBK9nWEt4SnfI5/aSPecSp/TP8hdBSZ3KE2zy
    -----END PRIVATE KEY-----
---
apiVersion: v1
kind: ConfigMap
metadata: {name: linkerd-identity-trust-roots, namespace: linkerd}
data:
  ca-bundle.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBhDCCASqgAwIBAgIIWuquUonpKW0wCgYIKoZIzj0EAwIwJTEjMCEGA1UEAwwa
    cm9vdC5saW5rZXJkLmNsdXN0ZXIubG9jYWwwIBcNMjUwMTAxMDAwMDAwWhgPMjEz
    NTAxMDEwMDAwMDBaMCUxIzAhBgNVBAMMGnJvb3QubGlua2VyZC5jbHVzdGVyLmxv
    Y2FsMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEwjzkAyGM9tSoJAAI4Ut2zjZD
    OCfptllibFawq9MVHtSEld2qe6LxpteHOUvqn14v4jZRxU9uIlJOpLnCvi62mKNC
    MEAwDwYDVR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUCjOYLIooTDuAosE2WInYJDAM
    L1gwDgYDVR0PAQH/BAQDAgGGMAoGCCqGSM49BAMCA0gAMEUCIHUHbAbz1pK7u+du
    SjqZ/MsccyxNOA/mMvPZSyTgMYZGAiEA2OGw9IJV74dGUhsRwySQvFG2wAxalDgn
    5nPRexjxPsU=
    -----END CERTIFICATE-----
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: linkerd-identity, namespace: linkerd}
spec:
  selector: {matchLabels: {app: linkerd-identity}}
  template:
    metadata: {labels: {app: linkerd-identity}}
    spec:
      serviceAccountName: linkerd-identity
      containers:
        - {name: linkerd-identity, image: linkerd-identity, volumeMounts: [{name: tls, mountPath: /tls}]}
      volumes:
        - {name: tls, secret: {secretName: linkerd-identity-issuer}}
---
# The team shop.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: shop}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec:
  secretName: web-tls
  dnsNames: [web.shop.svc, shop.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: v1
kind: Secret
metadata: {name: web-tls, namespace: shop}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBmTCCAT6gAwIBAgIIX58uR24aRv0wCgYIKoZIzj0EAwIwFzEVMBMGA1UEAwwM
    Q29ycCBJc3N1aW5nMCAXDTI1MDEwMTAwMDAwMFoYDzIxMjUwMTAxMDAwMDAwWjAO
    MQwwCgYDVQQDDAN3ZWIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAASM/8qswpFA
    9S/m/9DLhttdQ421lg79FMvSHMOCqXtcofepsUnuJahytI1NOpKJLJulNZwl0Xy8
    PoZaHftVflX2o3sweTAMBgNVHRMBAf8EAjAAMCkGA1UdEQQiMCCCDHdlYi5zaG9w
    LnN2Y4IQc2hvcC5leGFtcGxlLm9yZzAdBgNVHSUEFjAUBggrBgEFBQcDAQYIKwYB
    BQUHAwIwHwYDVR0jBBgwFoAUw+RX9/Hsi/wOoN845rnYzEorMScwCgYIKoZIzj0E
    AwIDSQAwRgIhAPiRTyy/NGOAazafeaQyHftIIIGRrSCqojY1vM8GQlxNAiEAp2a8
    fVgu7521bz/s+X6D4pKNXKbFWyIdYi+4S2Jm/Hc=
    -----END CERTIFICATE-----
    -----BEGIN CERTIFICATE-----
    MIIBhTCCASygAwIBAgIIfS8zqDPZOMswCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzAwMTAxMDAwMDAwWjAXMRUw
    EwYDVQQDDAxDb3JwIElzc3VpbmcwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT0
    LSsVBt9ixoV/KVaA3KIhv4lktllwfeWxDlqYjgPbz0eovJ6N+2eF0g3i+VTK5hSf
    D+cme8dZu0404q7zYbEFo2MwYTAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTD
    5Ff38eyL/A6g3zjmudjMSisxJzAOBgNVHQ8BAf8EBAMCAYYwHwYDVR0jBBgwFoAU
    9PNOznXPwtniydkH9pn+E1N/bS8wCgYIKoZIzj0EAwIDRwAwRAIgF7gl2M0UZ35n
    4F9kkaP/EAJHTPeUA+YHQX8zDmswt7MCIG9uJxjZlRC7wWEQBfeDVoT62PaLa3RG
    QZLsgIJSoGel
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg0jy4pjqE6L9/COsM
    2mg1xEHIQZeUVbs7h/8fSeGUV2GhRANCAASM/8qswpFA9S/m/9DLhttdQ421lg79
    FMvSHMOCqXtcofepsUnuJahytI1NOpKJLJulNZwl0Xy8PoZaHftVflX2
    -----END PRIVATE KEY-----
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, volumeMounts: [{name: tls, mountPath: /tls}]}
      volumes:
        - {name: tls, secret: {secretName: web-tls}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: api, namespace: shop}
spec:
  secretName: api-tls
  dnsNames: [api.shop.svc]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: v1
kind: Secret
metadata: {name: api-tls, namespace: shop}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBhzCCASygAwIBAgIIR0ElOuh8QSAwCgYIKoZIzj0EAwIwFzEVMBMGA1UEAwwM
    Q29ycCBJc3N1aW5nMCAXDTI1MDEwMTAwMDAwMFoYDzIxMjUwMjAxMDAwMDAwWjAO
    MQwwCgYDVQQDDANhcGkwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQt2Iu6t7li
    0anb3fGgUd7SmBxCTR9hBq3ilLrtlg5UN7JfBJfqxxX7Z6jnIhR/Qv5snfPGp9An
    mknxve9ZUXgVo2kwZzAMBgNVHRMBAf8EAjAAMBcGA1UdEQQQMA6CDGFwaS5zaG9w
    LnN2YzAdBgNVHSUEFjAUBggrBgEFBQcDAQYIKwYBBQUHAwIwHwYDVR0jBBgwFoAU
    w+RX9/Hsi/wOoN845rnYzEorMScwCgYIKoZIzj0EAwIDSQAwRgIhAOXti9Rf7nHT
    guvfKdgAjX2J/pN1mGYXbeD5Bwizg66WAiEA2qwZfknp0EKe7kALs5S9jW+qRm4E
    YdLSJjtETBWJw/I=
    -----END CERTIFICATE-----
    -----BEGIN CERTIFICATE-----
    MIIBhTCCASygAwIBAgIIfS8zqDPZOMswCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzAwMTAxMDAwMDAwWjAXMRUw
    EwYDVQQDDAxDb3JwIElzc3VpbmcwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT0
    LSsVBt9ixoV/KVaA3KIhv4lktllwfeWxDlqYjgPbz0eovJ6N+2eF0g3i+VTK5hSf
    D+cme8dZu0404q7zYbEFo2MwYTAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTD
    5Ff38eyL/A6g3zjmudjMSisxJzAOBgNVHQ8BAf8EBAMCAYYwHwYDVR0jBBgwFoAU
    9PNOznXPwtniydkH9pn+E1N/bS8wCgYIKoZIzj0EAwIDRwAwRAIgF7gl2M0UZ35n
    4F9kkaP/EAJHTPeUA+YHQX8zDmswt7MCIG9uJxjZlRC7wWEQBfeDVoT62PaLa3RG
    QZLsgIJSoGel
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg2W69VvNI0gDkQMOj
    k4ga1gg07sRqgsECWfT7JCMd03+hRANCAAQt2Iu6t7li0anb3fGgUd7SmBxCTR9h
    Bq3ilLrtlg5UN7JfBJfqxxX7Z6jnIhR/Qv5snfPGp9Anmknxve9ZUXgV
    -----END PRIVATE KEY-----
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
        - {name: api, image: api, volumeMounts: [{name: tls, mountPath: /tls}]}
      volumes:
        - {name: tls, secret: {secretName: api-tls}}
---
# The team blog.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: blog}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: blog}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: blog}
spec:
  secretName: web-tls
  dnsNames: [web.blog.svc, blog.example.org]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: v1
kind: Secret
metadata: {name: web-tls, namespace: blog}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBlzCCAT6gAwIBAgIIZ6iuZb3BB3wwCgYIKoZIzj0EAwIwFzEVMBMGA1UEAwwM
    Q29ycCBJc3N1aW5nMCAXDTI1MDEwMTAwMDAwMFoYDzIxMjUwNDAxMDAwMDAwWjAO
    MQwwCgYDVQQDDAN3ZWIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQN6S69RE9Y
    aEuaYKKhI3DeMH4SMj8UDMptau3dDw2aOIkJ8hghoShg6Q18vUvSnLrJw7aPPW4D
    0tzPf9hMgeNZo3sweTAMBgNVHRMBAf8EAjAAMCkGA1UdEQQiMCCCDHdlYi5ibG9n
    LnN2Y4IQYmxvZy5leGFtcGxlLm9yZzAdBgNVHSUEFjAUBggrBgEFBQcDAQYIKwYB
    BQUHAwIwHwYDVR0jBBgwFoAUw+RX9/Hsi/wOoN845rnYzEorMScwCgYIKoZIzj0E
    AwIDRwAwRAIgfa+JsL/ddv1odYE+aQnPF52I2FP8YgY+Qj4w3puqBJ0CIHVWdVsl
    c5w2EEMS0oAuSPFPIZqUyJ2BvhzT+S0dUJKd
    -----END CERTIFICATE-----
    -----BEGIN CERTIFICATE-----
    MIIBhTCCASygAwIBAgIIfS8zqDPZOMswCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzAwMTAxMDAwMDAwWjAXMRUw
    EwYDVQQDDAxDb3JwIElzc3VpbmcwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT0
    LSsVBt9ixoV/KVaA3KIhv4lktllwfeWxDlqYjgPbz0eovJ6N+2eF0g3i+VTK5hSf
    D+cme8dZu0404q7zYbEFo2MwYTAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTD
    5Ff38eyL/A6g3zjmudjMSisxJzAOBgNVHQ8BAf8EBAMCAYYwHwYDVR0jBBgwFoAU
    9PNOznXPwtniydkH9pn+E1N/bS8wCgYIKoZIzj0EAwIDRwAwRAIgF7gl2M0UZ35n
    4F9kkaP/EAJHTPeUA+YHQX8zDmswt7MCIG9uJxjZlRC7wWEQBfeDVoT62PaLa3RG
    QZLsgIJSoGel
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgXlOAXCKY/5HQy2kM
    ik+IQgWiCFWzQQbl9RlalUzmStKhRANCAAQN6S69RE9YaEuaYKKhI3DeMH4SMj8U
    DMptau3dDw2aOIkJ8hghoShg6Q18vUvSnLrJw7aPPW4D0tzPf9hMgeNZ
    -----END PRIVATE KEY-----
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: blog}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: web, volumeMounts: [{name: tls, mountPath: /tls}]}
      volumes:
        - {name: tls, secret: {secretName: web-tls}}
---
# The team bank.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: bank}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: bank}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: api, namespace: bank}
spec:
  secretName: api-tls
  dnsNames: [api.bank.svc]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: v1
kind: Secret
metadata: {name: api-tls, namespace: bank}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBhTCCASygAwIBAgIIadekgzFnD5wwCgYIKoZIzj0EAwIwFzEVMBMGA1UEAwwM
    Q29ycCBJc3N1aW5nMCAXDTI1MDEwMTAwMDAwMFoYDzIxMjUwNzAxMDAwMDAwWjAO
    MQwwCgYDVQQDDANhcGkwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQX37jFocQy
    BnoXRtXwQFqF6eX8tHd0gkRGD3+RmQeK7ep2HAzpaZkzLEVVIeYmZx2rv5hRMse3
    mrzE0Pmcl0Bqo2kwZzAMBgNVHRMBAf8EAjAAMBcGA1UdEQQQMA6CDGFwaS5iYW5r
    LnN2YzAdBgNVHSUEFjAUBggrBgEFBQcDAQYIKwYBBQUHAwIwHwYDVR0jBBgwFoAU
    w+RX9/Hsi/wOoN845rnYzEorMScwCgYIKoZIzj0EAwIDRwAwRAIgZw4m4UnEGWuA
    nuQ4y9Cf1F1y91UwUm308e8xQlCXIkUCIFI511CYEMjsz0C86vy8SmDbpu0R3MTa
    xuYdriCEM8gP
    -----END CERTIFICATE-----
    -----BEGIN CERTIFICATE-----
    MIIBhTCCASygAwIBAgIIfS8zqDPZOMswCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzAwMTAxMDAwMDAwWjAXMRUw
    EwYDVQQDDAxDb3JwIElzc3VpbmcwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT0
    LSsVBt9ixoV/KVaA3KIhv4lktllwfeWxDlqYjgPbz0eovJ6N+2eF0g3i+VTK5hSf
    D+cme8dZu0404q7zYbEFo2MwYTAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTD
    5Ff38eyL/A6g3zjmudjMSisxJzAOBgNVHQ8BAf8EBAMCAYYwHwYDVR0jBBgwFoAU
    9PNOznXPwtniydkH9pn+E1N/bS8wCgYIKoZIzj0EAwIDRwAwRAIgF7gl2M0UZ35n
    4F9kkaP/EAJHTPeUA+YHQX8zDmswt7MCIG9uJxjZlRC7wWEQBfeDVoT62PaLa3RG
    QZLsgIJSoGel
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgwtZiJImsUEKGItv/
    I98Ut/IWNceVkTVjdrhtTwiTpL2hRANCAAQX37jFocQyBnoXRtXwQFqF6eX8tHd0
    gkRGD3+RmQeK7ep2HAzpaZkzLEVVIeYmZx2rv5hRMse3mrzE0Pmcl0Bq
    -----END PRIVATE KEY-----
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: bank}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers:
        - {name: api, image: api, volumeMounts: [{name: tls, mountPath: /tls}]}
      volumes:
        - {name: tls, secret: {secretName: api-tls}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: ledger, namespace: bank}
spec:
  secretName: ledger-tls
  dnsNames: [ledger.bank.svc]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
apiVersion: v1
kind: Secret
metadata: {name: ledger-tls, namespace: bank}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBjTCCATKgAwIBAgIISxztoaedAHEwCgYIKoZIzj0EAwIwFzEVMBMGA1UEAwwM
    Q29ycCBJc3N1aW5nMCAXDTI1MDEwMTAwMDAwMFoYDzIxMjUwODAxMDAwMDAwWjAR
    MQ8wDQYDVQQDDAZsZWRnZXIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAARzBoRd
    /0sxBj/Bkh080OvpUx1YXgz8rtOUHbd3l0nJSwSYbViFDl67rhA7xLtIIh2yjrQD
    h5x3KWsTG0TKEEUvo2wwajAMBgNVHRMBAf8EAjAAMBoGA1UdEQQTMBGCD2xlZGdl
    ci5iYW5rLnN2YzAdBgNVHSUEFjAUBggrBgEFBQcDAQYIKwYBBQUHAwIwHwYDVR0j
    BBgwFoAUw+RX9/Hsi/wOoN845rnYzEorMScwCgYIKoZIzj0EAwIDSQAwRgIhAI1j
    8NTPYEa5ZeTUMYD/QxY0ZeVnYmDsX6kFqkaSJHXEAiEAwa6oBuKRf7dxWq1jZL/x
    hMHbctgOhyOG1HCTLVjF/Cg=
    -----END CERTIFICATE-----
    -----BEGIN CERTIFICATE-----
    MIIBhTCCASygAwIBAgIIfS8zqDPZOMswCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzAwMTAxMDAwMDAwWjAXMRUw
    EwYDVQQDDAxDb3JwIElzc3VpbmcwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT0
    LSsVBt9ixoV/KVaA3KIhv4lktllwfeWxDlqYjgPbz0eovJ6N+2eF0g3i+VTK5hSf
    D+cme8dZu0404q7zYbEFo2MwYTAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTD
    5Ff38eyL/A6g3zjmudjMSisxJzAOBgNVHQ8BAf8EBAMCAYYwHwYDVR0jBBgwFoAU
    9PNOznXPwtniydkH9pn+E1N/bS8wCgYIKoZIzj0EAwIDRwAwRAIgF7gl2M0UZ35n
    4F9kkaP/EAJHTPeUA+YHQX8zDmswt7MCIG9uJxjZlRC7wWEQBfeDVoT62PaLa3RG
    QZLsgIJSoGel
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgSDTyxBoYd89DNht0
    nebMIulVsYeT2tA/GFmnKAM6o26hRANCAARzBoRd/0sxBj/Bkh080OvpUx1YXgz8
    rtOUHbd3l0nJSwSYbViFDl67rhA7xLtIIh2yjrQDh5x3KWsTG0TKEEUv
    -----END PRIVATE KEY-----
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger, namespace: bank}
spec:
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers:
        - {name: ledger, image: ledger, volumeMounts: [{name: tls, mountPath: /tls}]}
      volumes:
        - {name: tls, secret: {secretName: ledger-tls}}
---
# The bank's database has a CA of its own, which no other namespace relies on.
apiVersion: v1
kind: Secret
metadata:
  name: db-ca
  namespace: bank
  labels: {app.kubernetes.io/managed-by: cloudnative-pg, cnpg.io/cluster: db}
stringData:
  ca.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBUjCB+qADAgECAghd9ak39NeE8DAKBggqhkjOPQQDAjANMQswCQYDVQQDDAJk
    YjAgFw0yNTAxMDEwMDAwMDBaGA8yMTMwMDEwMTAwMDAwMFowDTELMAkGA1UEAwwC
    ZGIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT0VBA7AgWS5Th8R6TZU4UH5Qer
    ZwaTii08bPMdpIUpMeJuxPzR5cCasH3a7JXou9OT21S8z9jnNC7RAbbhU4BSo0Iw
    QDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBSpQqq/Nr3KfW7wv0QYgltTzyHg
    xDAOBgNVHQ8BAf8EBAMCAYYwCgYIKoZIzj0EAwIDRwAwRAIgcW5DfEpL1QKjifXm
    TUN7mE+fFIsjnW0ZamuljBwlJxcCIEJzTiUEyKssY58yAfKL5ScU9YqNZrEnvVWD
    KRCIx8MT
    -----END CERTIFICATE-----
  ca.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg6vVUz1YWcre5Zuoz
    8nRDyDLYQIUkE/TFcDxx73CX6gahRANCAAT0VBA7AgWS5Th8R6TZU4UH5QerZwaT
    ii08bPMdpIUpMeJuxPzR5cCasH3a7JXou9OT21S8z9jnNC7RAbbhU4BS
    -----END PRIVATE KEY-----
---
apiVersion: v1
kind: Secret
metadata:
  name: db-server
  namespace: bank
  labels: {app.kubernetes.io/managed-by: cloudnative-pg, cnpg.io/cluster: db}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBgDCCASagAwIBAgIIfSRHw/76lRMwCgYIKoZIzj0EAwIwDTELMAkGA1UEAwwC
    ZGIwIBcNMjUwMTAxMDAwMDAwWhgPMjEyNTAxMDEwMDAwMDBaMBAxDjAMBgNVBAMM
    BWRiLXJ3MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4FmmsdDPoKLrZXAMiR6J
    Ju2PSBdKC7NwUti4U5/ASGbNi9Hb1pptdnk66hgjgjrhGGjWMEiG7Owxw3UI8sO8
    2qNrMGkwDAYDVR0TAQH/BAIwADAZBgNVHREEEjAQgg5kYi1ydy5iYW5rLnN2YzAd
    BgNVHSUEFjAUBggrBgEFBQcDAQYIKwYBBQUHAwIwHwYDVR0jBBgwFoAUqUKqvza9
    yn1u8L9EGIJbU88h4MQwCgYIKoZIzj0EAwIDSAAwRQIgTVVWgvRdAzXrkgoPx1Yg
    4LKCOUy5Q0HQ3+J7NT/TRcECIQD15y34ZA4rY6GPMf1lnCRllW4mHpGogMvIBlEJ
    sYN1Rw==
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgQHIsqL337+PiRJYJ
    rIJwbBzlQQkxX21p50ImC3XbkxmhRANCAATgWaax0M+goutlcAyJHokm7Y9IF0oL
    s3BS2LhTn8BIZs2L0dvWmm12eTrqGCOCOuEYaNYwSIbs7DHDdQjyw7za
    -----END PRIVATE KEY-----
---
# Mistake 1: "*" includes Secrets, so the help desk can read every CA's key.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: support}
rules:
  - {apiGroups: [""], resources: ["*"], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: support}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: support}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: helpdesk}
---
# Mistake 2: whoever edits this namespace can act as the ingress controller.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: contractors, namespace: ingress}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: contractors}
---
# Mistake 3: the blog asks for a name that belongs to the bank.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: preview, namespace: blog}
spec:
  secretName: preview-tls
  dnsNames: [api.bank.svc]
  issuerRef: {kind: ClusterIssuer, name: corp}
---
# Mistake 4: a private key in a ConfigMap.
apiVersion: v1
kind: ConfigMap
metadata: {name: nginx, namespace: blog}
data:
  server.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgfRQWTr6+3//chaZP
    nzFB7840DEH1EOYCza5EffaBDW+hRANCAAT5zwXAoRiEc+y57VzTABCUr/NydHIj
    Oe7anqUcw4J9z4nYLSIWvqDf1bOc3UonoAEQ40h7XJiR0H2GuhOreViX
    -----END PRIVATE KEY-----
---
# Mistake 5: the key is not the certificate's.
apiVersion: v1
kind: Secret
metadata: {name: admin-tls, namespace: shop}
type: kubernetes.io/tls
stringData:
  tls.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBizCCATCgAwIBAgIIMe80kQ93cK4wCgYIKoZIzj0EAwIwFzEVMBMGA1UEAwwM
    Q29ycCBJc3N1aW5nMCAXDTI1MDEwMTAwMDAwMFoYDzIxMjUwMTAxMDAwMDAwWjAQ
    MQ4wDAYDVQQDDAVhZG1pbjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABI7vpqxY
    kgyd/91rsMpeHHvZVQLxIodgqnUn415s+KjBqb17uKQBshmPz/j1NmQQbszcWQIe
    CWpBdrmpqkKjwO2jazBpMAwGA1UdEwEB/wQCMAAwGQYDVR0RBBIwEIIOYWRtaW4u
    c2hvcC5zdmMwHQYDVR0lBBYwFAYIKwYBBQUHAwEGCCsGAQUFBwMCMB8GA1UdIwQY
    MBaAFMPkV/fx7Iv8DqDfOOa52MxKKzEnMAoGCCqGSM49BAMCA0kAMEYCIQD5nZsd
    5C7x4BuWgVowJ2AHGBn1GVB8v7MHf1OU9savowIhAJZ28pklG7ZqGoFPT1TmfswA
    F9oLRaG+kb29R2OYA0DP
    -----END CERTIFICATE-----
    -----BEGIN CERTIFICATE-----
    MIIBhTCCASygAwIBAgIIfS8zqDPZOMswCgYIKoZIzj0EAwIwFDESMBAGA1UEAwwJ
    Q29ycCBSb290MCAXDTI1MDEwMTAwMDAwMFoYDzIxMzAwMTAxMDAwMDAwWjAXMRUw
    EwYDVQQDDAxDb3JwIElzc3VpbmcwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAT0
    LSsVBt9ixoV/KVaA3KIhv4lktllwfeWxDlqYjgPbz0eovJ6N+2eF0g3i+VTK5hSf
    D+cme8dZu0404q7zYbEFo2MwYTAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTD
    5Ff38eyL/A6g3zjmudjMSisxJzAOBgNVHQ8BAf8EBAMCAYYwHwYDVR0jBBgwFoAU
    9PNOznXPwtniydkH9pn+E1N/bS8wCgYIKoZIzj0EAwIDRwAwRAIgF7gl2M0UZ35n
    4F9kkaP/EAJHTPeUA+YHQX8zDmswt7MCIG9uJxjZlRC7wWEQBfeDVoT62PaLa3RG
    QZLsgIJSoGel
    -----END CERTIFICATE-----
  tls.key: |
    -----BEGIN PRIVATE KEY-----
    MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgMXC0lCzFeHveIQGQ
    Avq0z2waD840zeMcURlSYtnX04qhRANCAASkTQD9gd1lPPw7x9xYkLhzT2sIQ1sa
    FJFkHKKzPiiI/2B81wzLQ1etMKhIUaatI/oLNL5aUPWo6QAJHp0ZS5+h
    -----END PRIVATE KEY-----
