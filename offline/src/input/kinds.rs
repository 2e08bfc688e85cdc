//! The kinds that `--cluster` lists: those in the core's table, and those that only offline rules read.

use pki_contract::internals::resource::Kind;

/// A CA bundle or a pasted key is often found in these.
const HOLDERS: [(&str, &str); 8] = [
    ("admissionregistration.k8s.io", "MutatingWebhookConfiguration"),
    ("admissionregistration.k8s.io", "ValidatingWebhookConfiguration"),
    ("apiextensions.k8s.io", "CustomResourceDefinition"),
    ("apiregistration.k8s.io", "APIService"),
    ("argoproj.io", "Application"),
    ("helm.toolkit.fluxcd.io", "HelmRelease"),
    ("kustomize.toolkit.fluxcd.io", "Kustomization"),
    ("trust.cert-manager.io", "Bundle"),
];

/// An account that may not list one of these still gets an answer, which says what is missing.
const OPTIONAL_NAMESPACED: &[(&str, &str)] = &[
    ("", "Service"),
    ("argoproj.io", "AppProject"),
    ("argoproj.io", "ApplicationSet"),
    ("bitnami.com", "SealedSecret"),
    ("gateway.networking.k8s.io", "ListenerSet"),
    ("gateway.networking.k8s.io", "ReferenceGrant"),
    ("gateway.networking.x-k8s.io", "XListenerSet"),
    ("route.openshift.io", "Route"),
];
const OPTIONAL_CLUSTER_WIDE: &[(&str, &str)] =
    &[("external-secrets.io", "ClusterPushSecret"), ("storage.k8s.io", "CSIDriver")];

fn optional() -> impl Iterator<Item = (&'static str, &'static str)> {
    OPTIONAL_NAMESPACED.iter().chain(OPTIONAL_CLUSTER_WIDE).copied()
}

/// The group and the name of each kind that is worth listing.
pub fn listed() -> impl Iterator<Item = (&'static str, &'static str)> {
    let others =
        HOLDERS.into_iter().chain(optional()).filter(|(group, kind)| Kind::find(group, kind).is_none());
    Kind::ALL.iter().map(|kind| (kind.group(), kind.name())).chain(others)
}

pub fn is_optional(group: &str, kind: &str) -> bool {
    optional().any(|row| row == (group, kind))
}

/// `None` where we do not know.
pub(super) fn is_namespaced(group: &str, kind: &str) -> Option<bool> {
    let by_own_table = || is_optional(group, kind).then(|| OPTIONAL_NAMESPACED.contains(&(group, kind)));
    Kind::find(group, kind).map(Kind::is_namespaced).or_else(by_own_table)
}
