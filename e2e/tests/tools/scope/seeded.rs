//! Holds the chart's conditions to the module, over seeded settings and objects.
//!
//! Every object here breaks a rule wherever the contract applies to it. So it must be sent exactly when
//! the module has a finding, once the settings are rid of what CEL cannot tell.

use std::collections::BTreeSet;

use fastrand::Rng;
use pki_contract_e2e::control_plane::{ControlPlane, namespace};
use pki_contract_e2e::host::{Cluster, outcome, validate};
use pki_contract_e2e::objects::{
    Edit, TENANT, certificate_request, cluster_role, cluster_role_binding, deployment, object, pod, request,
    role_binding, role_with, secret, yaml,
};
use pki_contract_e2e::pki::CA;
use serde_json::{Value, json};

use super::{CERT_MANAGER, UNREACHABLE, close_both};
use crate::chart::every_preset;

const ROUNDS: u64 = 16;
const OBJECTS_PER_ROUND: usize = 120;

const NAMESPACES: [&str; 6] = ["tenant-acme", "tenant-b", "team-a", "team-b", "pki", "istio-system"];
const NAMES: [&str; 7] =
    ["root-ca", "root.ca", "corp-ca", "corp-old-ca", "app", "a-dashboard-resources", "cacerts"];
const USERS: [&str; 5] =
    ["alice", "bob", CERT_MANAGER, "system:serviceaccount:cozy-cert-manager:a", "system:serviceaccount:ci:a"];

const NAMESPACE_GLOBS: &str =
    "[[tenant-*], [team-*, '!team-b'], [pki, istio-system], ['*', '!tenant-*'], ['*-a*'], [team, pki]]";
const NAME_GLOBS: &str =
    "[[root.ca, app], ['*-ca', '!corp-old-*'], [corp-*, '*.a.*'], ['*'], ['*a*', '!*.b.*']]";
const ISSUER_GLOBS: &str =
    "[[ClusterIssuer/*], [Issuer/corp], ['*/corp', '!Issuer/*'], ['*.example.org/*'], [Vault/*], [corp], [clusterissuer/CORP],
    ['*', '!corp'], [ClusterIssuer.cert-manager.io/*], [Cluster*]]";

struct Seeded(Rng);

impl Seeded {
    fn word<'a>(&mut self, words: &[&'a str]) -> &'a str {
        words[self.0.usize(..words.len())]
    }

    /// One item of a list in YAML.
    fn pick(&mut self, choices: &str) -> Value {
        self.0.choice(yaml(choices).as_array().unwrap()).unwrap().clone()
    }

    /// `null`, which leaves a field out, but for one time in `times`.
    fn seldom(&mut self, times: usize, choices: &str) -> Value {
        if self.0.usize(..times) == 0 { self.pick(choices) } else { Value::Null }
    }

    fn some(&mut self, make: impl Fn(&mut Self) -> Value) -> Value {
        (0..self.0.usize(..3)).map(|_| make(self)).collect()
    }

    fn scope(&mut self) -> Value {
        let pairs = "[{tier: gold}, {tier: '*'}, {tier: s*}, {tier: '!gold'}, {tier: '!*er'}]";
        let scope = json!({})
            .with("/namespaces", self.seldom(2, NAMESPACE_GLOBS))
            .with("/names", self.seldom(2, NAME_GLOBS))
            .with("/labels", self.seldom(5, pairs))
            .with("/annotations", self.seldom(5, pairs))
            .with("/dataKeys", self.seldom(8, "[[release], [release, ca.crt]]"))
            .with("/types", self.seldom(12, "[[helm.sh/*], [Opaque]]"));
        let scope = if scope == json!({}) { json!({"names": ["*"]}) } else { scope };
        scope
            .with("/material", self.seldom(6, "[[ca-key], [certificates]]"))
            .with("/roles", self.seldom(10, "[[trust-anchor], [leaf]]"))
    }

    fn engine(&mut self) -> Value {
        let anchor = |seeded: &mut Self| json!({"role": "trust-anchor", "match": seeded.scope().with("/exposed", seeded.seldom(6, "[false]"))});
        let engine = json!({"name": "e", "warnOnly": self.0.bool(), "configMaps": self.some(Self::scope)});
        let engine = engine.with("/match", if self.0.bool() { self.scope() } else { Value::Null });
        if self.0.bool() {
            return engine.with("/secrets", self.some(anchor));
        }
        let scope = self.scope().with("/issuers", self.seldom(2, ISSUER_GLOBS));
        engine
            .with("/tier", self.pick("[edge, interior]"))
            .with("/secrets", json!([{"role": "credentials", "match": scope}]))
    }

    fn settings(&mut self) -> Value {
        let preset = |seeded: &mut Self| {
            let name = seeded.word(&["cozystack", "cozystack", "hypershift", "flux", "istio", "replicators"]);
            json!({"name": name}).with("/namespaces", seeded.seldom(2, NAMESPACE_GLOBS))
        };
        let limit = |seeded: &mut Self| {
            let scope = seeded.scope().with("/issuers", seeded.seldom(2, ISSUER_GLOBS));
            json!({"match": scope, "allow": {"isCA": false}, "warnOnly": seeded.0.bool()})
        };
        let custody = |seeded: &mut Self| {
            let (namespaces, names) = (seeded.pick(NAMESPACE_GLOBS), seeded.pick(NAME_GLOBS));
            json!({"name": "key", "namespaces": namespaces, "names": names, "readers": ["User/owner"]})
        };
        json!({
            "presets": self.some(preset),
            "lookups": self.pick("[null, true, true, false]"),
            // Without these, only the contract's own ConfigMaps are sent.
            "rules": self.seldom(2, "[{inline-key: 'off', trust-dropped: 'off'}]"),
            "exposed": self.some(Self::scope),
            "tenantRoles": self.some(Self::scope),
            "engines": self.some(Self::engine),
            "certificates": self.some(limit),
            "custody": self.some(custody),
            "trustedRequesters": self.pick("[[], [alice], ['*', '!bob'], ['system:serviceaccount:ci:*'], ['!alice']]"),
        })
    }

    fn workload(&mut self) -> Value {
        let name = self.word(&NAMES);
        let taking = self.word(&[
            "volumes: [{name: a, projected: {}}, {name: b, secret: {secretName: NAME}}]",
            "volumes: [{name: a, projected: {sources: [{configMap: {name: a}}, {secret: {name: NAME}}]}}]",
            "containers: [{name: a, image: a, envFrom: [{configMapRef: {name: a}}, {secretRef: {name: NAME}}]}]",
            "initContainers: [{name: a, image: a, env: [{name: A, value: a}, {name: B, valueFrom: {secretKeyRef: {name: NAME, key: tls.key}}}]}]",
            "volumes: [{name: a, configMap: {name: NAME}}]",
        ]);
        let spec = taking.replace("NAME", name);
        let controller = deployment("a", &spec);
        let template = &controller["spec"]["template"];
        let job = json!({"template": template.clone().with("/spec/restartPolicy", "Never")});
        match self.word(&["Pod", "PodTemplate", "ReplicationController", "Job", "CronJob", "apps", "apps"]) {
            "Pod" => pod("a", &spec),
            "PodTemplate" => object("v1", "PodTemplate", "a").with("/template", template.clone()),
            "ReplicationController" => {
                object("v1", "ReplicationController", "a").with("/spec/template", template.clone())
            }
            "Job" => object("batch/v1", "Job", "a").with("/spec", job),
            "CronJob" => object("batch/v1", "CronJob", "a")
                .with("/spec", json!({"schedule": "@daily", "jobTemplate": {"spec": job}})),
            _ => {
                controller.with("/kind", self.word(&["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"]))
            }
        }
    }

    fn object(&mut self) -> Value {
        let name = self.word(&NAMES);
        let key = format!("{}{}", CA.crt, CA.key);
        let made = match self.0.usize(..13) {
            0 | 1 => object("v1", "ConfigMap", name).with("/data/release", key),
            2 => role_with(name, "[{apiGroups: [''], resources: [secrets], verbs: [get]}]"),
            3 | 4 => {
                let name = self.word(&["sh.helm.release.v1.a.v1", "sh.helm.release.v1.b.v2"]);
                let release = secret(name, &[("release", &key)]).with("/type", "helm.sh/release.v1");
                let release =
                    release.set(&["metadata", "labels", TENANT], self.seldom(5, "['true', 'false']"));
                release.set(&["metadata", "annotations", "kubed.appscode.com/sync"], self.seldom(5, "['']"))
            }
            // A CSR that cannot be read is a finding under any limit.
            5 | 6 => certificate_request("Issuer/corp", "unread")
                .with("/spec/issuerRef/name", self.word(&["corp", "other", "letsencrypt-prod"]))
                .with(
                    "/spec/issuerRef/kind",
                    self.pick("[null, '', Issuer, ClusterIssuer, ClusterIssuer, Vault]"),
                )
                .with(
                    "/spec/issuerRef/group",
                    self.pick("[null, null, '', cert-manager.io, ca.example.org]"),
                ),
            7 => object("notification.toolkit.fluxcd.io/v1beta3", "Alert", name)
                .with("/spec", yaml("eventSources: [{kind: HelmRelease, name: '*', namespace: '*'}]")),
            8 if self.0.usize(..3) == 0 => {
                return cluster_role_binding(name, "ClusterRole/all", &["Group/a"]);
            }
            8 => role_binding(name, "ClusterRole/all", &["Group/a"]),
            _ => self.workload(),
        };
        made.within(self.word(&NAMESPACES))
            .with("/metadata/labels/tier", self.pick("[null, gold, silver]"))
            .with("/metadata/annotations/tier", self.pick("[null, gold, silver]"))
    }
}

/// The settings without the parts of a match that the chart takes to fit.
fn as_told(settings: &Value) -> Value {
    // `exposed` is also the name of a list of matches.
    let is_untold = |field: &str, value: &Value| {
        matches!(field, "material" | "roles") || field == "exposed" && value.is_boolean()
    };
    match settings {
        Value::Array(items) => items.iter().map(as_told).collect(),
        Value::Object(fields) => {
            let told = fields.iter().filter(|(field, value)| !is_untold(field, value));
            told.map(|(field, value)| (field.clone(), as_told(value))).collect()
        }
        other => other.clone(),
    }
}

#[test]
#[ignore = "needs etcd, kube-apiserver and helm: make test-scope"]
fn an_object_is_sent_exactly_when_the_contract_may_apply_to_it() {
    let plane = ControlPlane::start();
    plane.define("cert-manager.io/v1", "CertificateRequest", "Namespaced");
    plane.define("notification.toolkit.fluxcd.io/v1beta3", "Alert", "Namespaced");
    for name in NAMESPACES {
        plane.add_namespace(&namespace(name));
    }
    let all = cluster_role("all", "[{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]");
    let cluster = Cluster { objects: vec![all], ..Cluster::default() };
    let mut seen = BTreeSet::new();

    for seed in 0..ROUNDS {
        let mut seeded = Seeded(Rng::with_seed(seed));
        let settings = seeded.settings();
        let settings = if seed == 0 { settings.with("/presets", every_preset()) } else { settings };
        let told = as_told(&settings);
        close_both(&plane, &settings, &format!("seed-{seed}"));
        for _ in 0..OBJECTS_PER_ROUND {
            let (object, user) = (seeded.object(), seeded.word(&USERS));
            let reply = plane.api.acting_as(user).dry_run(&object);
            let is_sent = reply.text.contains(UNREACHABLE);
            let request = request(&object, None).with("/userInfo/username", user);
            let [found, may_be_found] =
                [&settings, &told].map(|settings| outcome(&validate(&request, settings, &cluster)));

            let case = || format!("seed {seed}, {user}\n{object}\n{settings}\n{}", reply.text);
            assert!(is_sent || reply.is_ok(), "refused for another reason: {}", case());
            assert!(is_sent || found == "admit", "left out, though the module says {found}: {}", case());
            // The chart sends these even if a preset's `namespaces` leave out the home of its only key.
            if object["kind"] != "ClusterRoleBinding" {
                assert_eq!(is_sent, may_be_found != "admit", "{may_be_found}: {}", case());
            }
            seen.insert((object["kind"].to_string(), is_sent));
        }
    }
    for (kind, is_sent) in &seen {
        assert!(seen.contains(&(kind.clone(), !is_sent)), "the seeds give a {kind} only one fate");
    }
}
