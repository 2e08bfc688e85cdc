//! Holds an issuance to one item of `certificates`, whichever kind of object asks for it.

use std::fmt::Display;
use std::net::IpAddr;

use super::host_name::{self, canonical};
use crate::contract::glob;
use crate::contract::schema::{Algorithm, Allow, CertificateLimit, KeyLimit, List, OidLimit, Part, Text};
use crate::resource::distinguished_name::canonical_oid;
use crate::rules::issuance::{Attribute, Issuance, Origin, SUBJECT, Value};
use crate::rules::prelude::*;

/// Longer than any name or URI that an issuer signs. It bounds the work of a glob.
const LONGEST_VALUE: usize = 2048;
const LONGEST_HOST_NAME: usize = 254;

pub struct LimitCheck<'a> {
    /// The rule that reports what the limit refuses.
    pub rule: &'a Rule,
    pub issuance: &'a Issuance<'a>,
    pub namespace: &'a str,
    /// `Kind/name`.
    pub issuer: &'a str,
    pub out: &'a mut Findings,
}

impl LimitCheck<'_> {
    pub fn hold_to(&mut self, limit: &CertificateLimit) {
        let allow = &limit.allow;
        self.issuer(allow);
        self.common_names(allow);
        self.alternative_names(allow);
        self.wildcards(allow);
        self.service_names(limit);
        self.subject(allow);
        self.usages(allow);
        self.ca_and_duration(allow);
        self.key(allow);
    }

    fn refuse(&mut self, field: Origin, what: impl Display, allowed: impl Display) {
        let message = format_args!("{what} is not allowed; allowed: {allowed}");
        self.rule.report_item(self.out, field.into(), &what, &message);
    }

    fn refuse_value(&mut self, value: &Value, allowed: impl Display) {
        let name = Quoted(&value.text);
        let message = format_args!("\"{name}\" is not allowed; allowed: {allowed}");
        self.rule.report_item(self.out, value.origin.into(), &name, &message);
    }

    fn filled(&self, globs: &[Text]) -> Vec<String> {
        globs.iter().map(|glob| glob.replace("{namespace}", self.namespace)).collect()
    }

    /// Refuses each value that is not admitted.
    fn each(&mut self, globs: &[String], values: Vec<&Value>, admits: impl Fn(&str) -> bool) {
        let mut allowed = None;
        for value in
            values.into_iter().filter(|value| value.text.len() > LONGEST_VALUE || !admits(&value.text))
        {
            let allowed = allowed
                .get_or_insert_with(|| if globs.is_empty() { "none".into() } else { globs.join(", ") });
            self.refuse_value(value, allowed);
        }
    }

    fn globs(&mut self, globs: &[Text], values: Vec<&Value>) {
        let globs = self.filled(globs);
        self.each(&globs, values, |text| glob::any_fits(&globs, |glob| glob::fits(glob, text)));
    }

    /// A list that is left out limits nothing.
    fn plain_globs(&mut self, globs: &Option<List<Text>>, values: Vec<&Value>) {
        if let Some(globs) = globs {
            self.globs(globs, values);
        }
    }

    fn issuer(&mut self, allow: &Allow) {
        let Some(globs) = &allow.issuers else { return };
        let globs = self.filled(globs);
        let issuer = Value { origin: Origin("issuerRef", None), text: self.issuer.into() };
        self.each(&globs, vec![&issuer], |text| glob::any_fits(&globs, |glob| glob::fits_issuer(glob, text)));
    }

    fn common_names(&mut self, allow: &Allow) {
        let Some(globs) = &allow.common_name else { return };
        let globs = self.filled(globs);
        // Here a `*` crosses dots, as `**` does in a DNS glob.
        let exclusions: Vec<_> = globs
            .iter()
            .filter_map(|glob| Some(canonical(glob.strip_prefix('!')?).replace('*', "**")))
            .collect();
        self.each(&globs, self.issuance.values(Part::CommonName), |name| {
            // A client may take it for a host name, and so mind neither case nor a final dot.
            let host = canonical(name);
            let is_hit = |excluded: &String| {
                glob::fits_dns(excluded, &host) || host_name::wildcard_covers(&host, excluded)
            };
            glob::any_fits(&globs, |glob| glob::fits(glob, name)) && !exclusions.iter().any(is_hit)
        });
    }

    /// Listing one kind of name forbids the kinds not listed.
    fn alternative_names(&mut self, allow: &Allow) {
        let (issuance, lists) = (self.issuance, [&allow.dns_names, &allow.uris, &allow.email_addresses]);
        if lists.iter().all(|list| list.is_none())
            && allow.ip_addresses.is_none()
            && allow.other_names.is_none()
        {
            return;
        }
        let [dns, uris, emails] = lists.map(|list| list.as_deref().unwrap_or_default());
        self.host_names(
            dns,
            if allow.common_name.is_some() { issuance.values(Part::DnsNames) } else { issuance.host_names() },
        );
        self.globs(uris, issuance.values(Part::Uris));
        self.globs(emails, issuance.values(Part::EmailAddresses));

        let listed = allow.ip_addresses.as_deref().unwrap_or_default();
        let networks: Vec<_> = listed.iter().filter_map(|network| network.parse()).collect();
        let written: Vec<_> = listed.iter().map(ToString::to_string).collect();
        self.each(&written, issuance.values(Part::IpAddresses), |text| {
            text.parse::<IpAddr>()
                .is_ok_and(|address| networks.iter().any(|network| network.contains(&address.to_canonical())))
        });
        let other_names = allow.other_names.as_deref().unwrap_or_default();
        self.by_oid(other_names, "otherNames", &issuance.other_names.iter().collect::<Vec<_>>());
    }

    fn host_names(&mut self, globs: &[Text], names: Vec<&Value>) {
        let written = self.filled(globs);
        let globs: Vec<_> = written.iter().map(|glob| canonical(glob)).collect();
        self.each(&written, names, |name| {
            let name = canonical(name);
            let mut exclusions = globs.iter().filter_map(|glob| glob.strip_prefix('!'));
            name.len() <= LONGEST_HOST_NAME
                && glob::any_fits(&globs, |glob| glob::fits_dns(glob, &name))
                && !exclusions.any(|excluded| host_name::wildcard_covers(&name, excluded))
        });
    }

    fn wildcards(&mut self, allow: &Allow) {
        if allow.wildcards == Some(false) {
            for name in self
                .issuance
                .host_names()
                .into_iter()
                .filter(|name| host_name::wildcard_base(&name.text).is_some())
            {
                self.refuse_value(name, "names without a wildcard");
            }
        }
    }

    fn service_names(&mut self, limit: &CertificateLimit) {
        let Some(namespaces) = &limit.allow.service_namespaces else { return };
        let globs = self.filled(namespaces);
        let allowed = format!("the names of Services in {}", globs.join(", "));
        let is_in_scope = |namespace: &str| limit.scope.namespaces.admits(namespace);
        let is_known = |namespace: &str| {
            glob::any_fits(&limit.allow.known_namespaces, |glob| glob::fits(glob, namespace))
        };
        // A client reads the common name only of a leaf with no DNS name, and elsewhere it is often a mere label.
        let is_common_name_read = self.issuance.ca.is_none() && self.issuance.dns_names.is_empty();
        for (at, name) in self.issuance.host_names().into_iter().enumerate() {
            let is_read = is_common_name_read || at < self.issuance.dns_names.len();
            let short = || host_name::short_service_namespace(&name.text, is_known).filter(|_| is_read);
            let Some(namespace) = host_name::service_namespace(&name.text, is_in_scope).or_else(short) else {
                continue;
            };
            let fits = |glob: &str| glob::fits(glob, &namespace);
            // The API server's Service lies in `default`, but does not belong to whoever works there.
            let is_allowed = if host_name::is_api_server(&name.text) {
                glob::any_fits(namespaces, fits)
            } else {
                glob::any_fits(&globs, fits)
            };
            if !is_allowed {
                self.refuse_value(name, &allowed);
            }
        }
    }

    fn report_absent(&mut self, field: Origin, part: impl Display) {
        let message = format_args!("lacks {part}, which is required; add it");
        self.rule.report_item(self.out, field.into(), &part, &message);
    }

    /// Where a part that is absent would go.
    fn origin(&self, field: &'static str) -> Origin {
        self.issuance.all_names_in.unwrap_or(Origin(field, None))
    }

    fn subject(&mut self, allow: &Allow) {
        let issuance = self.issuance;
        for part in allow.required.iter().filter(|part| issuance.values(**part).is_empty()) {
            match issuance.all_names_in {
                Some(field) => self.report_absent(field, part),
                None => self.rule.report(self.out, Origin(part.word(), None), "is required; add it"),
            }
        }
        let Some(limit) = &allow.subject else { return };
        for (part, globs) in [
            (Part::Organizations, &limit.organizations),
            (Part::OrganizationalUnits, &limit.organizational_units),
            (Part::Countries, &limit.countries),
            (Part::Localities, &limit.localities),
            (Part::Provinces, &limit.provinces),
            (Part::StreetAddresses, &limit.street_addresses),
            (Part::PostalCodes, &limit.postal_codes),
            (Part::SerialNumber, &limit.serial_number),
        ] {
            self.plain_globs(globs, issuance.values(part));
        }
        if let Some(limits) = &limit.other_attributes {
            let others = issuance
                .subject
                .iter()
                .filter(|attribute| SUBJECT.iter().all(|(_, oid)| *oid != attribute.oid));
            self.by_oid(limits, "literalSubject", &others.collect::<Vec<_>>());
        }
    }

    fn by_oid(&mut self, limits: &[OidLimit], field: &'static str, attributes: &[&Attribute]) {
        let oids = List::Owned(limits.iter().map(|limit| canonical_oid(&limit.oid)).collect());
        for Attribute { oid, value } in
            attributes.iter().filter(|each| !oids.iter().any(|oid| *oid == each.oid))
        {
            self.refuse(value.origin, format_args!("the identifier \"{}\"", Quoted(oid)), &oids);
        }
        for (limit, oid) in limits.iter().zip(oids.iter()) {
            let given: Vec<_> =
                attributes.iter().filter(|each| each.oid == *oid).map(|each| &each.value).collect();
            if limit.required && given.is_empty() {
                self.report_absent(self.origin(field), oid);
            }
            self.globs(&limit.values, given);
        }
    }

    fn usages(&mut self, allow: &Allow) {
        const SYNONYMS: [[&str; 2]; 2] = [["signing", "digital signature"], ["s/mime", "email protection"]];
        let Some(globs) = &allow.usages else { return };
        let globs = self.filled(globs);
        self.each(&globs, self.issuance.usages.iter().collect(), |usage| {
            glob::any_fits(&globs, |glob| {
                glob::fits(glob, usage)
                    || SYNONYMS.iter().any(|same| same.contains(&glob) && same.contains(&usage))
            })
        });
    }

    fn ca_and_duration(&mut self, allow: &Allow) {
        if let Some(field) = self.issuance.ca.filter(|_| allow.is_ca == Some(false)) {
            self.refuse(field, "a CA", "leaves");
        }
        let (field, duration) = (Origin("duration", None), self.issuance.duration);
        if let Some(most) = allow.max_duration.filter(|most| duration > *most) {
            self.refuse(field, duration, format_args!("at most {most}"));
        }
        if let Some(least) = allow.min_duration.filter(|least| duration < *least) {
            self.refuse(field, duration, format_args!("at least {least}"));
        }
    }

    fn key(&mut self, allow: &Allow) {
        let Some(limits) = &allow.keys else { return };
        let key = &self.issuance.key;
        let fits = |limit: &KeyLimit| {
            let sizes = limit.min_size.unwrap_or(0)..=limit.max_size.unwrap_or(u32::MAX);
            // Ed25519 has one size, and cert-manager ignores the field.
            limit.algorithm.is_none_or(|wanted| wanted.word().eq_ignore_ascii_case(key.algorithm))
                && (sizes.contains(&key.size) || limit.algorithm == Some(Algorithm::Ed25519))
        };
        if !limits.iter().any(fits) {
            self.refuse(key.origin, format_args!("{} {}", Quoted(key.algorithm), key.size), limits);
        }
    }
}
