//! The rule `key-mounted`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule::new("key-mounted", DOCS);

const DOCS: Docs = Docs {
    meaning: "A Pod or a Pod template takes a guarded key, and its ServiceAccount is neither a reader \
        nor trusted.",
    why: "Whoever can run a Pod in a namespace can mount any Secret there. Taking only the \
        `publicFields` is fine.",
    fix: "Mount only the certificate, with `items`, or add the ServiceAccount to `readers`.",
    example: Example::new(
        "custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca], readers: [ServiceAccount/pki/signer]}]",
        "\
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: pki}
spec:
  containers: [{name: shell, image: busybox, envFrom: [{secretRef: {name: corp-ca}}]}]",
    ),
};
