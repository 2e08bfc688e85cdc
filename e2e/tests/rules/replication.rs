//! How far a replicator's annotations reach.

use crate::prelude::*;

#[test]
fn patterns_and_selectors_are_evaluated() {
    let asking = |annotations: &[(&str, &str)]| {
        let object =
            annotations.iter().fold(tls("web", &LEAF), |object, (key, value)| object.annotate(key, value));
        create(object).under("presets: [replicators]")
    };
    let pushed = |to| asking(&[("replicator.v1.mittwald.de/replicate-to", to)]);
    let matching = |selector| asking(&[("replicator.v1.mittwald.de/replicate-to-matching", selector)]);
    let reflected = |selector| {
        asking(&[
            ("reflector.v1.k8s.emberstack.com/reflection-allowed", "true"),
            ("reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces", "dev"),
            ("reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces-selector", selector),
        ])
    };
    table! {
        "a class that fits every name": pushed("[0-9a-z-]+") => "deny copied-everywhere";
        "a prefix before .+": pushed("^team-(a|.+)$") => "admit";
        "a pattern that does not compile": pushed("^(?!kube-).*") => "deny copied-everywhere";
        "a label that every namespace has": matching("kubernetes.io/metadata.name") => "deny copied-everywhere";
        "a label that someone must set": matching("team=a") => "admit";
        "a list alone": reflected("") => "admit";
        "a list beside a wide selector": reflected("!private") => "deny copied-everywhere";
    }
}
