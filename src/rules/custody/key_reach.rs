//! The rule `key-reach`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule::new("key-reach", DOCS);

const DOCS: Docs = Docs {
    meaning: "A subject that is neither a reader nor trusted can get a guarded key.",
    why: "Reading the Secret is only one way to a key; running a Pod beside it is another. At \
        admission a binding is judged, by look-up of its role. Offline, [every way](reach.md) is \
        followed.",
    fix: "Narrow the role or the binding. If the subject is meant to have the key, add it to \
        `readers` or `trusted`.",
    example: Example::new(
        "\
lookups: true
custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca], readers: [ServiceAccount/pki/signer]}]",
        "\
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: support}
rules: [{apiGroups: [\"\"], resources: [\"*\"], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: support}
roleRef: {kind: ClusterRole, name: support}
subjects: [{kind: Group, name: helpdesk}]",
    ),
};
