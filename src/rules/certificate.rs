//! A cert-manager Certificate, judged as the Secret that it will produce.

use std::fmt;

use super::{Case, Findings, Quoted, copies, entry, limits};
use crate::contract::Standing;
use crate::contract::schema::{Duration, Minter, Role, Rule, Tier, Usage};
use crate::resource::certificate::CertificateSpec;
use crate::resource::distinguished_name::{self, COMMON_NAME};
use crate::resource::{Fault, Str};

/// Each name is tried against every glob, so their number is work.
const MOST_NAMES: usize = 50_000;
const DEFAULT_DURATION: Duration = Duration::hours(2160);
/// cert-manager's usages that do not go into the extended key usage.
const KEY_USAGES: [&str; 10] = [
    "signing",
    "digital signature",
    "content commitment",
    "key encipherment",
    "key agreement",
    "data encipherment",
    "cert sign",
    "crl sign",
    "encipher only",
    "decipher only",
];

/// A field of the spec, or one item of it.
#[derive(Clone, Copy)]
pub struct Path(pub &'static str, pub Option<usize>);

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "spec.{}", self.0)?;
        self.1.map_or(Ok(()), |at| write!(f, "[{at}]"))
    }
}

pub fn items<'a>(field: &'static str, list: &'a [Str]) -> impl Iterator<Item = (Path, &'a str)> + Clone {
    list.iter().enumerate().map(move |(at, item)| (Path(field, Some(at)), &**item))
}

/// The spec with cert-manager's defaults filled in.
pub struct Asked<'a> {
    pub spec: &'a CertificateSpec<'a>,
    pub duration: Duration,
    literal: Vec<(&'a str, String)>,
}

impl<'a> Asked<'a> {
    fn new(spec: &'a CertificateSpec<'a>, out: &mut Findings) -> Self {
        let mut duration = |field, text: &Option<Str>| {
            let parsed = Duration::parse(text.as_ref()?);
            if parsed.is_none() {
                out.add(
                    Rule::Malformed,
                    Path(field, None),
                    "is not a Go duration; use the units h, m and s, as in 2160h for 90 days",
                );
            }
            parsed
        };
        let [duration, _] =
            [duration("duration", &spec.duration), duration("renewBefore", &spec.renew_before)];
        let literal = distinguished_name::attributes(&spec.literal_subject).unwrap_or_else(|| {
            out.add(
                Rule::Malformed,
                "spec.literalSubject",
                "is not a distinguished name; write it as in CN=db,O=Example",
            );
            Vec::new()
        });
        Self { spec, duration: duration.unwrap_or(DEFAULT_DURATION), literal }
    }

    pub fn literal_attributes(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.literal.iter().map(|(oid, value)| (*oid, &**value))
    }

    /// The values of one attribute in `literalSubject`.
    pub fn literal(&self, oid: &str) -> impl Iterator<Item = (Path, &str)> + Clone {
        self.literal_attributes()
            .filter(move |(known, _)| *known == oid)
            .map(|(_, value)| (Path("literalSubject", None), value))
    }

    pub fn common_names(&self) -> impl Iterator<Item = (Path, &str)> + Clone {
        let own =
            Some((Path("commonName", None), &*self.spec.common_name)).filter(|(_, name)| !name.is_empty());
        own.into_iter().chain(self.literal(COMMON_NAME))
    }

    pub fn host_names(&self) -> impl Iterator<Item = (Path, &str)> {
        items("dnsNames", &self.spec.dns_names).chain(self.common_names())
    }
}

/// As DNS compares names.
pub fn canonical(name: &str) -> String {
    name.trim_end_matches('.').to_ascii_lowercase()
}

fn is_cluster_internal(name: &str) -> bool {
    let name = canonical(name);
    let is_address = name.contains(':');
    !is_address && name.rsplit_once('.').is_none_or(|(_, last)| ["svc", "local", "localhost"].contains(&last))
}

pub(super) fn check(case: &Case, spec: &CertificateSpec, out: &mut Findings) -> Result<(), Fault> {
    if spec.secret_name.is_empty() {
        return Err(Fault {
            field: "spec.secretName".into(),
            problem: "is absent; name the Secret to write",
        });
    }
    if spec.dns_names.len() + spec.uris.len() + spec.email_addresses.len() > MOST_NAMES {
        return Err(Fault {
            field: "spec".into(),
            problem: "has over 50,000 names, too many to check; split it",
        });
    }
    let (asked, standing) = (Asked::new(spec, out), case.standing());
    check_exposure(&standing, out);
    check_entry(&asked, &standing, out);
    if case.contract.has_edge_issuer(&case.subject(), standing.known().exposed) {
        check_tier(&asked, &standing, out);
    }
    let is_ca = *spec.is_ca || standing.known().role == Some(Role::Ca);
    copies::check_opt_ins(case, "spec.secretTemplate.annotations", || true, || is_ca, out);
    if out.wants(&[Rule::CertificateLimit]) {
        limits::check(case, &asked, &standing, out);
    }
    Ok(())
}

fn check_exposure(standing: &Standing, out: &mut Findings) {
    let anchor = standing.entry().filter(|_| standing.is_anchor()).map(|entry| &entry.scope);
    let Some(scope) = standing.exposure.first().copied().or(anchor) else { return };
    let field = match (scope.labels.0.is_empty(), scope.annotations.0.is_empty()) {
        (false, _) => "spec.secretTemplate.labels",
        (_, false) => "spec.secretTemplate.annotations",
        _ => "spec.secretName",
    };
    let what =
        if standing.exposure.is_empty() { "makes the Secret a trust anchor" } else { "exposes the Secret" };
    out.add(
        Rule::ExposedKey,
        field,
        format_args!(
            "{what}, and cert-manager always writes tls.key into it; hand out a key-free copy instead"
        ),
    );
}

fn check_entry(asked: &Asked, standing: &Standing, out: &mut Findings) {
    let Some(listing) = &standing.listing else { return };
    let (engine, entry) = (listing.engine, &*listing.entry);
    if engine.minted_by == Some(Minter::Operator) {
        let minter = Quoted(engine.owner.as_ref().unwrap_or(&engine.name));
        let message = format_args!(
            "{minter} mints this Secret itself, and the two would overwrite each other; choose another name"
        );
        out.add(Rule::WrongMinter, "spec.secretName", message);
    }
    match (entry.role, *asked.spec.is_ca) {
        (Role::Ca, false) => out.add(
            Rule::WrongRole,
            "spec.isCA",
            "the Secret is listed as a CA; set isCA, or choose another secretName",
        ),
        (Role::Leaf, true) => out.add(
            Rule::WrongRole,
            "spec.isCA",
            "the Secret is listed as a leaf; drop isCA, or choose another secretName",
        ),
        _ => {}
    }
    entry::check_lifetime(entry, asked.duration.seconds(), "spec.duration", out);
    if entry.role == Role::Leaf {
        let extended =
            asked.spec.usages.iter().map(|usage| &**usage).filter(|usage| !KEY_USAGES.contains(usage));
        let allows = |wanted: Usage| {
            let grants = |usage| {
                usage == wanted.word()
                    || usage == "any"
                    || (usage, wanted) == ("s/mime", Usage::EmailProtection)
            };
            extended.clone().next().is_none() || extended.clone().any(grants)
        };
        entry::check_usages(entry, allows, "spec.usages", out);
    }
}

fn check_tier(asked: &Asked, standing: &Standing, out: &mut Findings) {
    if *asked.spec.is_ca {
        out.add(
            Rule::WrongTier,
            "spec.isCA",
            "an edge issuer signs no CA; use a self-signed or an interior issuer",
        );
    }
    for (field, name) in asked.host_names().filter(|(_, name)| is_cluster_internal(name)) {
        let message = format_args!(
            "\"{}\" is cluster-internal, and an edge issuer cannot validate it; use an interior issuer",
            Quoted(name)
        );
        out.add(Rule::WrongTier, field, message);
    }
    if let Some(engine) = standing
        .listing
        .as_ref()
        .map(|listing| listing.engine)
        .filter(|engine| engine.tier == Some(Tier::Interior))
    {
        let message = format_args!(
            "the Secret belongs to the interior engine {}; use that engine's issuer",
            Quoted(&engine.name)
        );
        out.add(Rule::WrongTier, "spec.issuerRef", message);
    }
}
