//! The rule `open-way`. It is found by the same search as `key-reach`, whose check reports it.

use pki_contract::internals::rules::Finding;

use crate::check::prelude::*;
use crate::count;
use crate::reach::Leak;

pub static RULE: Rule = Rule::new("open-way", DOCS);

const DOCS: Docs = Docs {
    meaning: "One setting of a controller gives a guarded key to all who may write its objects.",
    why: "A [deputy](reach.md#deputies) such as Flux applies what any team asks for with its own \
        rights. The teams' bindings are not at fault, so this one finding stands for all of them.",
    fix: "Start Flux's two controllers with `--default-service-account=default`, after giving their \
        objects a `serviceAccountName`. For Argo CD, narrow the AppProject.",
    example: Example::new(
        "custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca]}]\ntrusted: [ServiceAccount/flux-system/*]",
        "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: helm-controller, namespace: flux-system}
spec: {template: {spec: {serviceAccountName: helm-controller, containers: [{name: manager, image: helm-controller}]}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cluster-reconciler}
roleRef: {kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, namespace: flux-system, name: helm-controller}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: team, namespace: shop}
roleRef: {kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: shop}]",
    ),
};

/// `who` and `what` are the first subjects and keys, in words.
pub fn finding(leak: &Leak, deputy: &str, who: &str, what: &str, fix: &str) -> Finding {
    let (subjects, deputy) = (count(leak.subjects.len(), "subject"), Quoted(deputy));
    RULE.finding(
        leak.field.clone(),
        format!("lets {subjects} ({who}) get the key of {what}, through {deputy}; {fix}"),
    )
}
