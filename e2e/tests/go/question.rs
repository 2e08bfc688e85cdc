//! What is asked of both sides, and our answer. `judge/main.go` gives Go's.

use pki_contract::internals::material::{Budget, Certificate, Chain, Issuers, Verifier, load};
use pki_contract_e2e::pki::{SERVER, b64, now};
use serde_json::{Value, json};

pub struct Case {
    pub name: String,
    pub question: Question,
}

pub enum Question {
    /// Which certificates does a client take from this text?
    Pool { ca: String },
    /// Does a server start with these?
    Pair { crt: String, key: String },
    /// Does a client accept this chain?
    Path { crt: String, ca: String },
}

impl Question {
    pub fn named(self, name: impl Into<String>) -> Case {
        Case { name: name.into(), question: self }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Pool { ca } => json!({"kind": "pool", "ca": b64(ca)}),
            Self::Pair { crt, key } => json!({"kind": "pair", "crt": b64(crt), "key": b64(key)}),
            Self::Path { crt, ca } => json!({"kind": "path", "crt": b64(crt), "ca": b64(ca), "now": now()}),
        }
    }

    pub fn answer(&self, budget: &Budget) -> Value {
        let pool = |text: &str| load::pool(text.as_bytes(), budget).map_or(Vec::new(), |pool| pool.all);
        let chain = |text: &str| load::chain(text.as_bytes(), budget).map_or(Vec::new(), |chain| chain.all);
        match self {
            Self::Pool { ca } => pool(ca).iter().map(facts).collect(),
            Self::Pair { crt, key } => match (chain(crt).first(), load::key(key.as_bytes(), budget)) {
                (Some(leaf), Ok((key, _))) => (key.belongs_to(leaf, budget) == Some(true)).into(),
                _ => false.into(),
            },
            Self::Path { crt, ca } => {
                let (chain, anchors) = (chain(crt), pool(ca));
                let Some((leaf, rest)) = chain.split_first() else { return false.into() };
                let (rest, anchors) = (Vec::from_iter(rest), Vec::from_iter(&anchors));
                let reaches = Verifier::new(budget).validate(leaf, &rest, &anchors, now()) == Chain::Reaches;
                let issuers = Issuers { intermediates: &rest, anchors: &anchors, budget };
                (reaches && issuers.forbidding(leaf, SERVER).is_none()).into()
            }
        }
    }
}

fn facts(certificate: &Certificate) -> Value {
    json!({
        "commonName": certificate.subject_name(),
        "dnsNames": certificate.dns_names(),
        "notBefore": certificate.not_before,
        "notAfter": certificate.not_after,
        "isCA": certificate.claims_ca,
    })
}
