//! An ordinary cluster with no mistake in it: a platform with a shared CA, and many teams.

use pki_contract_e2e::objects::{
    Edit, certificate, cluster_role, cluster_role_binding, deployment, object, role_binding, secret, tls,
    yaml,
};
use pki_contract_e2e::pki::{Identity, Spec};
use serde_json::{Value, json};

pub const OBJECTS_PER_TEAM: usize = 6;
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
    for namespace in ["cert-manager", "ingress", "external-secrets"] {
        let account = format!("ServiceAccount/{namespace}/controller");
        objects.push(cluster_role_binding(namespace, "ClusterRole/controller", &[&account]));
    }
    objects
}

/// Its developers, a database with a CA of its own, and a service with a certificate from the shared CA.
fn team(seed: u64, root: &Identity, issuing: &Identity) -> [Value; OBJECTS_PER_TEAM] {
    let name = format!("team-{seed}");
    let database_ca = Spec { seed, ..Spec::ca("db") }.self_signed();
    let database = Spec { seed, ..Spec::leaf("db-rw") }.signed_by(&database_ca);
    let of_database = |secret: Value| {
        secret.label("app.kubernetes.io/managed-by", "cloudnative-pg").label("cnpg.io/cluster", "db")
    };
    let api = Spec { seed, ..Spec::leaf("api") }.signed_by(issuing);
    let names = json!([format!("api.{name}.svc"), format!("{name}.example.org")]);
    [
        role_binding("developers", "ClusterRole/edit", &[&format!("Group/{name}")]),
        of_database(secret("db-ca", &[("ca.crt", &database_ca.crt), ("ca.key", &database_ca.key)])),
        of_database(tls("db-server", &database)),
        certificate("api-tls", "ClusterIssuer/corp", "{}").with("/spec/dnsNames", names),
        tls("api-tls", &api)
            .field("tls.crt", format!("{}{}", api.crt, issuing.crt))
            .field("ca.crt", &root.crt),
        deployment("api", "volumes: [{name: tls, secret: {secretName: api-tls}}]"),
    ]
    .map(|object| object.within(&name))
}
