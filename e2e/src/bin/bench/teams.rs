//! An ordinary cluster with no mistake in it: a platform with a shared CA, and many teams.

use pki_contract_e2e::objects::{
    Edit, certificate, cluster_role, cluster_role_binding, deployment, object, role_binding, secret, tls,
    yaml,
};
use pki_contract_e2e::pki::{CA, Identity, Spec, b64};
use serde_json::{Value, json};

pub const SHARED_CA: &str = "cert-manager/corp-ca";

pub fn cluster(teams: usize) -> Vec<Value> {
    let root = Spec::ca("Corp Root").self_signed();
    let issuing = Spec::ca("Corp Issuing").signed_by(&root);
    let mut objects = platform(&root, &issuing);
    for number in 0..teams {
        objects.extend(team(number as u64, &root, &issuing));
    }
    objects
}

fn platform(root: &Identity, issuing: &Identity) -> Vec<Value> {
    let issuer = object("cert-manager.io/v1", "ClusterIssuer", "corp")
        .with("/spec", yaml("ca: {secretName: corp-ca}"));
    let may_ask = "[{apiGroups: [cert-manager.io], resources: [certificates, certificaterequests, issuers], verbs: [create, update]}]";
    let mut objects = vec![
        tls("corp-root", root).within("cert-manager"),
        tls("corp-ca", issuing).field("ca.crt", &root.crt).within("cert-manager"),
        issuer.within(""),
        cluster_role("cert-manager-edit", may_ask)
            .label("rbac.authorization.k8s.io/aggregate-to-edit", "true"),
        cluster_role("controller", "[{apiGroups: [''], resources: [secrets], verbs: [get, list, watch]}]"),
        cluster_role_binding("auditors", "ClusterRole/view", &["Group/auditors"]),
    ];
    for namespace in ["cert-manager", "ingress-nginx", "external-secrets"] {
        let account = format!("ServiceAccount/{namespace}/{namespace}");
        objects.push(cluster_role_binding(namespace, "ClusterRole/controller", &[&account]));
    }
    objects
}

/// Its developers, a database with a CA of its own, and a service with a certificate from the shared CA.
fn team(seed: u64, root: &Identity, issuing: &Identity) -> [Value; 6] {
    let name = format!("team-{seed}");
    let database_ca = Spec { seed, ..Spec::ca("db") }.self_signed();
    let database = Spec { seed, ..Spec::leaf("db-rw") }.signed_by(&database_ca);
    let of_database = |secret: Value| {
        secret.label("app.kubernetes.io/managed-by", "cloudnative-pg").label("cnpg.io/cluster", "db")
    };
    let names = [format!("api.{name}.svc"), format!("{name}.example.org")];
    let api = Spec { seed, alt_names: &[&names[0], &names[1]], ..Spec::leaf("api") }.signed_by(issuing);
    [
        role_binding("developers", "ClusterRole/edit", &[&format!("Group/{name}")]),
        of_database(secret("db-ca", &[("ca.crt", &database_ca.crt), ("ca.key", &database_ca.key)])),
        of_database(tls("db-server", &database)),
        certificate("api-tls", "ClusterIssuer/corp", "{}").with("/spec/dnsNames", json!(names)),
        tls("api-tls", &api)
            .field("tls.crt", format!("{}{}", api.crt, issuing.crt))
            .field("ca.crt", &root.crt),
        deployment("api", "volumes: [{name: tls, secret: {secretName: api-tls}}]"),
    ]
    .map(|object| object.within(&name))
}

/// One certificate, and for each of `count` names a Deployment, a Service, an Ingress and a webhook that use it.
pub fn consumers(count: usize) -> Vec<Value> {
    let served = Spec { alt_names: &["*.example.org", "*.shop.svc"], ..Spec::leaf("shop") }.signed_by(&CA);
    let mut objects = vec![tls("shared", &served).field("ca.crt", &CA.crt).within("shop")];
    for name in (0..count).map(|number| format!("app-{number}")) {
        let client = json!({"service": {"namespace": "shop", "name": name}, "caBundle": b64(&CA.crt)});
        let namespaced = [
            deployment(&name, "volumes: [{name: tls, secret: {secretName: shared}}]"),
            object("v1", "Service", &name).with("/spec/selector/app", &*name),
            object("networking.k8s.io/v1", "Ingress", &name).with(
                "/spec/tls",
                json!([{"hosts": [format!("{name}.example.org")], "secretName": "shared"}]),
            ),
        ];
        objects.extend(namespaced.map(|object| object.within("shop")));
        let webhook = object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", &name);
        objects.push(
            webhook.within("").with("/webhooks", json!([{"name": "a.example.org", "clientConfig": client}])),
        );
    }
    objects
}
