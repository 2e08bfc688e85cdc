//! The rule `key-reused`.

use std::collections::{HashMap, HashSet};

use pki_contract::internals::rules::custody::key_away;

use super::inline_key::Pinned;
use super::rivals::Rivals;
use crate::check::prelude::*;
use crate::index::{HeldKey, Holder, KeyId};

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("key-reused", DOCS);

const DOCS: Docs = Docs {
    meaning: "One private key lies in two namespaces.",
    why: "Each namespace can pose as the other. A leaf's key that a known copier has marked as a \
        copy passes.",
    fix: "Issue a certificate for each namespace.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}
---
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: blog}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let (index, pinned) = (scene.index, Pinned::new(scene.index));
    let mut rivals = HashMap::<KeyId, Rivals>::new();
    let mut suspects = Vec::new();
    for (_, holder) in index.holders().filter(|(_, holder)| !holder.namespace().is_empty()) {
        for (key, held) in keys_that_count(scene, &pinned, holder) {
            rivals.entry(key).or_default().add(holder.object);
            suspects.push((holder.object, key, held));
        }
    }
    for (object, id, held) in suspects {
        let Some((other, others)) = rivals.get(&id).and_then(|rivals| rivals.of(object)) else { continue };
        let key = index.key(id);
        let message = match key.is_ca {
            true => format!(
                "holds the same CA key as {others}; keep it in one namespace, and copy only its certificate"
            ),
            false => {
                format!("holds the same private key as {others}; issue a certificate for each namespace")
            }
        };
        out.add(object, RULE.finding(held.field.clone(), message).about(About::pin(key.pin)))
            .related([other]);
    }
}

/// Each key that other objects hold too, once. A leaf's marked copy is meant, and `key-away` says more.
fn keys_that_count<'h>(scene: &Scene, pinned: &Pinned, holder: &'h Holder) -> Vec<(KeyId, &'h HeldKey)> {
    let (index, mut counted, mut seen) = (scene.index, Vec::new(), HashSet::new());
    for held in &holder.keys {
        let Some(id) = held.key.filter(|id| index.key(*id).holders.len() > 1 && seen.insert(*id)) else {
            continue;
        };
        let is_meant = holder.marks.is_copy && !index.key(id).is_ca;
        let is_away = match holder.is_secret() {
            true => scene.admission_reports(holder.object, &key_away::RULE, Some(&held.field)),
            false => pinned.item_of(index, held).is_some(),
        };
        if !is_meant && !is_away {
            counted.push((id, held));
        }
    }
    counted
}
