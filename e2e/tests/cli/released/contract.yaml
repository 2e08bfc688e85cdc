# Written by `pki-contract init`. Read it, then run `pki-contract check --settings` with it.

# Nothing is denied while this is here. Remove it once `check` is clean.
warnOnly: true

# The platforms and add-ons in use, each with an object that shows it.
presets:
  - cert-manager  # ClusterIssuer corp
  - cloudnative-pg  # Secret bank/db-ca
  - linkerd  # Secret linkerd/linkerd-identity-issuer

# Keys under guard. Each may lie only in the Secrets named here. Unless it has `readers`, only
# the ServiceAccounts of its namespace may get it. `publicKeys` are hashes of public keys.
custody:
  # ClusterIssuer corp signs with it.
  - name: corp-ca
    namespaces: [cert-manager]
    names: [corp-ca]
    publicKeys: ["sha256:BBgCcnDi1YaYswV8NY/hCWHYzqTaNtQQOsmIuUPjUpU="]
  # Other namespaces rely on what it signed.
  - name: corp-root
    namespaces: [cert-manager]
    names: [corp-root]
    publicKeys: ["sha256:f0RjDMoZy76JNUSr3k8R2SQ//bwpAXnGqxDQUQwmX/w="]

# Any namespace may use a ClusterIssuer. Outside the CA's home, none may ask it for a CA or for
# the names of another namespace's Services. Add `dnsNames` to limit other names.
certificates:
  - match: {issuers: [ClusterIssuer/corp], namespaces: ["*", "!cert-manager"]}
    allow: {isCA: false, serviceNamespaces: ["{namespace}"]}

# These ServiceAccounts read every Secret already. Remove any that should not.
trusted:
  - ServiceAccount/cert-manager/cert-manager  # ClusterRoleBinding/cert-manager
  - ServiceAccount/ingress/controller  # ClusterRoleBinding/ingress

# These can get a guarded key too, and `check` reports them. Take the way away or, if it is meant,
# add the subject to that key's `readers` or to `trusted`.
# - Group/helpdesk: cert-manager/corp-ca and 2 more, by `read` (ClusterRoleBinding support)
# - Group/contractors: cert-manager/corp-ca and 2 more, by `become` (RoleBinding ingress/contractors)
