//! The rule `inline-key`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule::new("inline-key", DOCS);

const DOCS: Docs = Docs {
    meaning: "An object that is not a Secret holds a private key.",
    why: "More people can read it than can read a Secret. At admission this covers the kinds that \
        a preset knows; offline it covers every object, such as a ConfigMap or a Pod's `env`.",
    fix: "Put the key in a Secret, and refer to that.",
    example: Example::new(
        "presets: [karmada]",
        "\
apiVersion: operator.karmada.io/v1alpha1
kind: Karmada
metadata: {name: fleet, namespace: shop}
spec: {components: {etcd: {external: {keyData: <leaf key>}}}}",
    ),
};
