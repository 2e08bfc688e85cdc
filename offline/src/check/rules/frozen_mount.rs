//! The rule `frozen-mount`.

use std::collections::{HashMap, HashSet};

use crate::check::prelude::*;
use crate::index::consumers::{Frozen, Mount, Workload};
use crate::index::{CertificateId, DAY, Holder, Renewer, last_key};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("frozen-mount", DOCS);

const DOCS: Docs = Docs {
    meaning: "A workload takes a certificate that gets renewed by `subPath` or by environment.",
    why: "The kubelet never updates either, so the container keeps the old certificate until it expires. \
        Jobs, init containers and workloads that Reloader or Wave restart pass.",
    fix: "Mount the volume as a folder.",
    example: Example::new(
        "",
        "\
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web, namespace: shop}
spec: {secretName: web, dnsNames: [web.shop.svc], issuerRef: {name: local}}
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  volumes: [{name: tls, secret: {secretName: web}}]
  containers:
    - name: web
      image: web
      volumeMounts: [{name: tls, mountPath: /etc/tls.crt, subPath: tls.crt}]",
    ),
};

/// A CA that lasts longer than this outlives any Pod.
const LONG_LIFE: i64 = 400 * DAY;

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let index = scene.index;
    // A template comes before the Pods that are made from it.
    let mut workloads: Vec<_> =
        index.consumers.workloads.iter().filter(|workload| !workload.restarts).collect();
    workloads.retain(|workload| workload.mounts.iter().any(|mount| !mount.frozen.is_empty()));
    workloads.sort_by_key(|workload| !workload.is_controller());
    let named =
        index.holders().map(|(_, holder)| ((holder.object.kind, holder.namespace(), holder.name()), holder));
    let holders: HashMap<_, _> = named.collect();
    let mut reported = HashSet::new();
    for workload in workloads {
        let namespace = workload.namespace();
        for mount in &workload.mounts {
            let holder = holders.get(&(Some(mount.kind), namespace, &*mount.name)).copied();
            let renewed = |frozen| Some((frozen, renewer(index, workload, mount, holder, frozen)?));
            let Some((frozen, renewer)) = mount.frozen.iter().find_map(renewed) else { continue };
            if !reported.insert((&workload.controller.place, mount.kind, &mount.name)) {
                continue;
            }
            let (kind, name) = (mount.kind.name(), &mount.name);
            let how = if frozen.is_environment { "the environment" } else { "a subPath" };
            let message = format_args!(
                "{} renews the certificate in {kind} {name}, but {how} never updates; mount it as a folder",
                Quoted(&renewer)
            );
            let about = About::object(format_args!("{kind}/{namespace}/{name}"));
            out.add(workload.object, RULE.finding(frozen.field.clone(), message).about(about))
                .related(holder.map(|holder| holder.object));
        }
    }
}

/// Who will change what the container takes.
fn renewer(
    index: &Index,
    workload: &Workload,
    mount: &Mount,
    holder: Option<&Holder>,
    frozen: &Frozen,
) -> Option<String> {
    let takes = |key: &str| frozen.key.as_ref().is_none_or(|taken| taken == key);
    let secret = index.secret(workload.namespace(), &mount.name).filter(|_| mount.kind == Kind::Secret);
    for issuance in secret.into_iter().flat_map(|secret| index.issuances_of(secret)) {
        let mut changing = issuance.extra_keys.iter().chain(&["tls.crt", "tls.key"]).filter(|key| {
            let is_kept = issuance.renewal.keeps_key && ["tls.key", "key.der"].contains(key);
            !is_kept && !key.starts_with("truststore")
        });
        let is_long_lived_ca =
            issuance.is_ca && issuance.renewal.interval().is_some_and(|time| time > LONG_LIFE);
        if !issuance.renewal.is_disabled && !is_long_lived_ca && changing.any(|key| takes(key)) {
            return Some(Renewer::CertManager.to_string());
        }
    }
    let holder = holder?;
    let renewed = |id: CertificateId| {
        let (own, home) = (index.x509(id), index.home_of(id)?);
        let renewer = index.renewer(home.holder);
        let is_long_lived_ca = own.is_ca() && own.not_after - own.not_before > LONG_LIFE;
        let is_unaware = match renewer {
            Renewer::CertManager => true,
            // An operator that renews a certificate also restarts its own Pods.
            Renewer::Controller(_) | Renewer::Owner(_) => renewer.renews() && !workload.is_operated,
            Renewer::Source | Renewer::Nobody | Renewer::Unknown => false,
        };
        (is_unaware && !is_long_lived_ca).then(|| renewer.to_string())
    };
    let mut taken = holder.certificates.iter().filter(|held| takes(last_key(&held.field)));
    taken.find_map(|held| renewed(held.certificate))
}
