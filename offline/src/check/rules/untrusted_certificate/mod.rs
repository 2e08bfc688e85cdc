//! The rule `untrusted-certificate`.

mod anchors;
mod stores;
mod webhooks;

use std::collections::HashSet;

use pki_contract::internals::material::{self, Flaw};

use crate::check::prelude::*;
use crate::index::{CertificateId, Chain};
pub use webhooks::trusted_by;

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule::new("untrusted-certificate", DOCS);

const DOCS: Docs = Docs {
    meaning: "A `caBundle`, a bundle, a kubeconfig or a trust anchor does not verify the certificate that it is for.",
    why: "Its clients refuse the server. A bundle is taken to be for an issuer if it verifies some of that \
        issuer's certificates, and for a CA of its own namespace if it trusts the name of that CA or of its signer.",
    fix: "Add the current CA. Remove the old one only when `impact` says that you may.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf, anchor: db-trust}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}
---
apiVersion: v1
kind: Secret
metadata: {name: db-trust, namespace: shop}
stringData: {ca.crt: <other CA certificate>}",
    ),
};

/// The objects that have a finding. The most direct evidence comes first, and one finding is enough.
type Reported<'a> = HashSet<&'a crate::Place>;

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let mut reported = Reported::new();
    webhooks::check(scene, out, &mut reported);
    anchors::check(scene, out, &mut reported);
    stores::check(scene, out, &mut reported);
}

pub enum Trust {
    Verified,
    /// With the reason, which follows "does not verify the certificate: ".
    Refused(String),
    /// A signature cannot be checked, or `expired` has the cause.
    Unknown,
}

/// Whether a client that trusts these certificates accepts one of the chains from a server.
pub fn trust(scene: &Scene, chains: &[Chain], trusted: &[CertificateId]) -> Trust {
    let rank = |trust: &Trust| match trust {
        Trust::Verified => 0,
        Trust::Unknown => 1,
        Trust::Refused(_) => 2,
    };
    chains.iter().map(|chain| judge(scene, chain, trusted)).min_by_key(rank).unwrap_or(Trust::Unknown)
}

fn judge(scene: &Scene, chain: &Chain, trusted: &[CertificateId]) -> Trust {
    let (index, own) = (scene.index, scene.index.x509(chain.certificate));
    let ends = || trusted.iter().map(|id| index.x509(*id).not_after);
    if ends().all(|end| end < scene.now) {
        return Trust::Unknown;
    }
    Trust::Refused(match index.validate(chain, trusted, scene.now) {
        material::Chain::Reaches if index.may_serve(chain, trusted, scene.now) => return Trust::Verified,
        material::Chain::Reaches => "it, or a CA on its path, lacks the usage server auth".into(),
        material::Chain::Flawed { flaw: Flaw::Expired(end), .. } if !ends().any(|own| own == end) => {
            return Trust::Unknown;
        }
        material::Chain::Flawed { common_name, flaw } => {
            let problem = match flaw {
                Flaw::Expired(_) | Flaw::NotYetValid(_) => "is outside its dates",
                _ => "may not sign what is below it",
            };
            format!("\"{}\" on its path {problem}", Quoted(&common_name))
        }
        material::Chain::Broken => {
            let signed_by = format!("it is signed by \"{}\"", Quoted(&own.issuer_label()));
            match trusted.iter().any(|id| index.x509(*id).subject() == own.issuer()) {
                true => format!("{signed_by} with another key than the one here"),
                false => format!("{signed_by}, which leads to no certificate here"),
            }
        }
        _ => return Trust::Unknown,
    })
}
