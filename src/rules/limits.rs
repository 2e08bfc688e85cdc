//! `certificate-limit`: what a Certificate may ask for.

use std::fmt::Display;

use super::certificate::{Asked, Path, canonical, items};
use super::{Case, Findings, Quoted};
use crate::contract::schema::{Algorithm, Allow, KeyLimit, List, OidLimit, Part, Rule, SubjectLimit, Text};
use crate::contract::{Standing, glob};
use crate::resource::distinguished_name::COMMON_NAME;

/// Longer than any name or URI that an issuer signs. It bounds the work of a glob.
const LONGEST_VALUE: usize = 2048;

type Values<'a> = Vec<(Path, &'a str)>;
type SubjectGlobs = fn(&SubjectLimit) -> &Option<List<Text>>;

const SUBJECT: [(Part, &str, SubjectGlobs); 8] = [
    (Part::Organizations, "2.5.4.10", |limit| &limit.organizations),
    (Part::OrganizationalUnits, "2.5.4.11", |limit| &limit.organizational_units),
    (Part::Countries, "2.5.4.6", |limit| &limit.countries),
    (Part::Localities, "2.5.4.7", |limit| &limit.localities),
    (Part::Provinces, "2.5.4.8", |limit| &limit.provinces),
    (Part::StreetAddresses, "2.5.4.9", |limit| &limit.street_addresses),
    (Part::PostalCodes, "2.5.4.17", |limit| &limit.postal_codes),
    (Part::SerialNumber, "2.5.4.5", |limit| &limit.serial_number),
];

pub(super) fn check(case: &Case, asked: &Asked, standing: &Standing, out: &mut Findings) {
    let subject = case.subject();
    for limit in case.contract.all(subject.namespace, |terms| &terms.certificates) {
        if limit.scope.fits(&subject, standing.known()) {
            let mut judge = Judge { asked, allow: &limit.allow, namespace: subject.namespace, out };
            judge
                .globs(&limit.allow.issuers, [(Path("issuerRef", None), subject.issuer.unwrap_or_default())]);
            judge.names();
            judge.service_names();
            judge.subject();
            judge.shape();
        }
    }
}

struct Judge<'a> {
    asked: &'a Asked<'a>,
    allow: &'a Allow,
    namespace: &'a str,
    out: &'a mut Findings,
}

impl<'a> Judge<'a> {
    fn refuse(&mut self, field: impl Display, value: impl Display, allowed: impl Display) {
        self.out.add(
            Rule::CertificateLimit,
            field,
            format_args!("{value} is not allowed; allowed: {allowed}"),
        );
    }

    /// Each value must fit the globs, with `{namespace}` filled in.
    fn each<'v>(
        &mut self,
        globs: &[Text],
        values: impl IntoIterator<Item = (Path, &'v str)>,
        fits: fn(&str, &str) -> bool,
    ) {
        let globs: Vec<String> =
            globs.iter().map(|glob| glob.replace("{namespace}", self.namespace)).collect();
        let mut allowed = None;
        for (field, value) in values {
            if value.len() > LONGEST_VALUE || !glob::any_fits(&globs, |glob| fits(glob, value)) {
                let allowed = allowed
                    .get_or_insert_with(|| if globs.is_empty() { "none".into() } else { globs.join(", ") });
                self.refuse(field, format_args!("\"{}\"", Quoted(value)), allowed);
            }
        }
    }

    fn globs<'v>(&mut self, globs: &Option<List<Text>>, values: impl IntoIterator<Item = (Path, &'v str)>) {
        if let Some(globs) = globs {
            self.each(globs, values, glob::fits);
        }
    }

    fn by_oid(&mut self, limits: &[OidLimit], whole: Path, values: &[(Path, &str, &str)]) {
        for (field, oid, _) in
            values.iter().filter(|(_, oid, _)| !limits.iter().any(|limit| *limit.oid == **oid))
        {
            let oids = List::Owned(limits.iter().map(|limit| limit.oid.clone()).collect());
            self.refuse(field, format_args!("the identifier \"{}\"", Quoted(oid)), oids);
        }
        for limit in limits {
            let mut given = values
                .iter()
                .filter(|(_, oid, _)| **oid == *limit.oid)
                .map(|(field, _, value)| (*field, *value))
                .peekable();
            if limit.required && given.peek().is_none() {
                self.out.add(
                    Rule::CertificateLimit,
                    whole,
                    format_args!("lacks {}, which is required; add it", limit.oid),
                );
            }
            self.each(&limit.values, given, glob::fits);
        }
    }

    fn values(&self, part: Part) -> Values<'a> {
        let (asked, spec) = (self.asked, self.asked.spec);
        let list = match part {
            Part::CommonName => return asked.common_names().collect(),
            Part::OtherNames => {
                return spec
                    .other_names
                    .iter()
                    .enumerate()
                    .map(|(at, name)| (Path("otherNames", Some(at)), &*name.utf8_value))
                    .collect();
            }
            Part::DnsNames => &spec.dns_names[..],
            Part::IpAddresses => &spec.ip_addresses,
            Part::Uris => &spec.uris,
            Part::EmailAddresses => &spec.email_addresses,
            Part::Organizations => &spec.subject.organizations,
            Part::OrganizationalUnits => &spec.subject.organizational_units,
            Part::Countries => &spec.subject.countries,
            Part::Localities => &spec.subject.localities,
            Part::Provinces => &spec.subject.provinces,
            Part::StreetAddresses => &spec.subject.street_addresses,
            Part::PostalCodes => &spec.subject.postal_codes,
            Part::SerialNumber if spec.subject.serial_number.is_empty() => &[],
            Part::SerialNumber => std::slice::from_ref(&spec.subject.serial_number),
        };
        let listed = items(part.word(), list)
            .map(|(path, value)| (Path(path.0, path.1.filter(|_| part != Part::SerialNumber)), value));
        let literal =
            SUBJECT.iter().filter(|(known, ..)| *known == part).flat_map(|(_, oid, _)| asked.literal(oid));
        listed.chain(literal).collect()
    }

    fn names(&mut self) {
        let allow = self.allow;
        self.globs(&allow.common_name, self.asked.common_names());
        let lists = [&allow.dns_names, &allow.uris, &allow.email_addresses];
        if lists.iter().all(|list| list.is_none())
            && allow.ip_addresses.is_none()
            && allow.other_names.is_none()
        {
            return;
        }
        let [dns, uris, emails] = lists.map(|list| list.as_deref().unwrap_or_default());
        let hosts =
            self.asked.host_names().filter(|(field, _)| field.0 == "dnsNames" || allow.common_name.is_none());
        self.each(dns, hosts, |glob, name| {
            name.len() <= 254 && glob::fits_dns(&canonical(glob), &canonical(name))
        });
        self.each(uris, self.values(Part::Uris), glob::fits);
        self.each(emails, self.values(Part::EmailAddresses), glob::fits);
        let none = List::Empty;
        let networks = allow.ip_addresses.as_ref().unwrap_or(&none);
        for (field, text) in self.values(Part::IpAddresses) {
            if !text.parse().is_ok_and(|address| networks.iter().any(|network| network.contains(address))) {
                self.refuse(field, format_args!("\"{}\"", Quoted(text)), networks);
            }
        }
        let names = self.asked.spec.other_names.iter().zip(self.values(Part::OtherNames));
        let names: Vec<_> = names.map(|(name, (field, value))| (field, &*name.oid, value)).collect();
        self.by_oid(allow.other_names.as_deref().unwrap_or_default(), Path("otherNames", None), &names);
    }

    fn service_names(&mut self) {
        let Some(namespaces) = &self.allow.service_namespaces else { return };
        let globs: Vec<String> =
            namespaces.iter().map(|glob| glob.replace("{namespace}", self.namespace)).collect();
        let allowed = globs.join(", ");
        for (field, name) in self.asked.host_names() {
            let canonical = canonical(name);
            // Whatever the cluster's domain, it ends in `.local`; `a.b.svc.example.org` is a custom domain.
            let in_cluster = canonical
                .rsplit_once(".svc.")
                .filter(|_| canonical.ends_with(".local"))
                .map(|(service, _)| service);
            let namespace =
                canonical.strip_suffix(".svc").or(in_cluster).and_then(|service| service.rsplit('.').next());
            if namespace.is_some_and(|namespace| !glob::any_fits(&globs, |glob| glob::fits(glob, namespace)))
            {
                self.refuse(
                    field,
                    format_args!("\"{}\"", Quoted(name)),
                    format_args!("the .svc names of {allowed}"),
                );
            }
        }
    }

    fn subject(&mut self) {
        for part in self.allow.required.iter() {
            if self.values(*part).is_empty() {
                self.out.add(Rule::CertificateLimit, Path(part.word(), None), "is required; add it");
            }
        }
        let Some(limit) = &self.allow.subject else { return };
        for (part, _, globs) in SUBJECT {
            self.globs(globs(limit), self.values(part));
        }
        if let Some(limits) = &limit.other_attributes {
            let field = Path("literalSubject", None);
            let is_other =
                |oid: &str| oid != COMMON_NAME && SUBJECT.iter().all(|(_, known, _)| *known != oid);
            let others = self.asked.literal_attributes().filter(|(oid, _)| is_other(oid));
            self.by_oid(limits, field, &others.map(|(oid, value)| (field, oid, value)).collect::<Vec<_>>());
        }
    }

    /// Usages, the CA flag, the duration and the key.
    fn shape(&mut self) {
        let (allow, spec, duration) = (self.allow, self.asked.spec, self.asked.duration);
        if let Some(usages) = &allow.usages {
            let defaults =
                ["digital signature", "key encipherment"].map(|usage| (Path("usages", None), usage));
            let asked =
                items("usages", &spec.usages).chain(defaults.into_iter().filter(|_| spec.usages.is_empty()));
            self.each(usages, asked, |glob, usage| {
                let synonyms = [["signing", "digital signature"], ["s/mime", "email protection"]];
                glob::fits(glob, usage)
                    || synonyms.iter().any(|same| same.contains(&glob) && same.contains(&usage))
            });
        }
        if allow.is_ca == Some(false) && *spec.is_ca {
            self.refuse("spec.isCA", "a CA", "leaves");
        }
        if let Some(most) = allow.max_duration.filter(|most| duration > *most) {
            self.refuse("spec.duration", duration, format_args!("at most {most}"));
        }
        if let Some(least) = allow.min_duration.filter(|least| duration < *least) {
            self.refuse("spec.duration", duration, format_args!("at least {least}"));
        }
        let Some(keys) = &allow.keys else { return };
        let algorithm = Some(&*spec.private_key.algorithm).filter(|name| !name.is_empty()).unwrap_or("RSA");
        let known = Algorithm::ALL.iter().copied().find(|known| known.word().eq_ignore_ascii_case(algorithm));
        let size = match (known, *spec.private_key.size) {
            (Some(Algorithm::Ed25519), _) | (Some(Algorithm::Ecdsa), 0) => 256,
            (_, 0) => 2048,
            (_, size) => size,
        };
        let fits = |limit: &KeyLimit| {
            let sizes = limit.min_size.unwrap_or(0)..=limit.max_size.unwrap_or(u32::MAX);
            // Ed25519 has one size, and cert-manager ignores the field.
            limit.algorithm.is_none_or(|wanted| Some(wanted) == known)
                && (sizes.contains(&size) || limit.algorithm == Some(Algorithm::Ed25519))
        };
        if !keys.iter().any(fits) {
            self.refuse("spec.privateKey", format_args!("{} {size}", Quoted(algorithm)), keys);
        }
    }
}

impl Display for KeyLimit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.algorithm.map_or("any algorithm", Algorithm::word))?;
        self.min_size.map_or(Ok(()), |size| write!(f, " from {size}"))?;
        self.max_size.map_or(Ok(()), |size| write!(f, " up to {size}"))
    }
}
