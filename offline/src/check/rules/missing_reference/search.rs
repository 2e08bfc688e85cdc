//! Whether an object that is referred to is missing, and what nearly fits in its place.

use std::collections::{HashMap, HashSet};

use pki_contract::internals::resource::is_subdomain;
use pki_contract::internals::rules::Finding;

use super::RULE;
use crate::check::prelude::*;
use crate::index::{Issuance, Secret, all_known};
use crate::input::json::Map;

/// How many objects of one name are tried as the near miss. It keeps the work linear.
const MOST_TRIED: usize = 32;
/// Kinds whose controllers write a Secret, the path to its name, and whether they write to other namespaces.
/// Without that field the Secret has the object's own name.
const WRITERS: [(&str, &[&str], bool); 6] = [
    ("ExternalSecret", &["spec", "target", "name"], false),
    ("SealedSecret", &["spec", "template", "metadata", "name"], false),
    ("SecretImporter", &["metadata", "name"], false),
    ("VaultStaticSecret", &["spec", "destination", "name"], false),
    ("ClusterExternalSecret", &["spec", "externalSecretSpec", "target", "name"], true),
    ("Bundle", &["metadata", "name"], true),
];

pub struct Missing<'a> {
    /// `Kind NAMESPACE/NAME`.
    wanted: String,
    pub near: Option<&'a Object>,
}

impl Missing<'_> {
    pub fn finding(&self, field: FieldPath) -> Finding {
        let wanted = &self.wanted;
        let message = match self.near {
            Some(near) => format!(
                "there is no {wanted}, but there is {}; mend the reference, or create it where it is needed",
                near.place.words()
            ),
            None => format!("there is no {wanted}; create it, or mend the reference"),
        };
        RULE.finding(field, message).about(About::object(wanted.replacen(' ', "/", 1)))
    }
}

pub struct Search<'i, 'a> {
    pub index: &'i Index<'a>,
    /// The Secrets that are there or that cert-manager will write, by name, each with its object.
    secrets: HashMap<&'i str, Vec<(&'i Secret<'a>, &'a Object)>>,
    issuers: HashMap<&'a str, Vec<&'a Object>>,
    certificates: HashMap<&'i str, Vec<&'a Object>>,
    /// The kind, namespace and name of what may turn up. An empty namespace or name stands for any.
    promised: HashSet<(Kind, &'a str, String)>,
}

impl<'i, 'a> Search<'i, 'a> {
    pub fn new(index: &'i Index<'a>) -> Self {
        let (secrets, issuers, certificates, promised) = Default::default();
        let mut search = Self { index, secrets, issuers, certificates, promised };
        for secret in index.secrets() {
            let Some(object) =
                secret.object.or(index.issuances_of(secret).first().map(|issuance| issuance.object))
            else {
                continue;
            };
            search.secrets.entry(&secret.name).or_default().push((secret, object));
            search.promise(Kind::Secret, object, &secret.name, false);
        }
        for issuance in index.issuances.iter().filter(|issuance| issuance.secret.is_some()) {
            search.certificates.entry(&issuance.name).or_default().push(issuance.object);
            search.promise(Kind::Certificate, issuance.object, &issuance.name, false);
        }
        for object in index.manifests.objects.iter().map(|object| &**object) {
            if let Some(kind @ (Kind::Issuer | Kind::ClusterIssuer)) = object.kind {
                search.issuers.entry(&object.place.name).or_default().push(object);
                search.promise(kind, object, &object.place.name, false);
            } else if let Some((_, path, is_everywhere)) =
                WRITERS.iter().find(|row| row.0 == object.place.kind)
            {
                let name = text_at(object, path).unwrap_or_else(|| object.place.name.clone());
                search.promise(Kind::Secret, object, &name, *is_everywhere);
            }
        }
        search
    }

    /// An object whose namespace or name is still to be filled in may be the one that is wanted.
    fn promise(&mut self, kind: Kind, object: &'a Object, name: &str, is_everywhere: bool) {
        let is_anywhere = is_everywhere || !self.index.knows_namespace(object);
        let namespace = if is_anywhere { "" } else { &object.place.namespace };
        self.promised.insert((kind, namespace, if is_subdomain(name) { name.into() } else { String::new() }));
    }

    fn is_promised(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        let promised: &HashSet<(Kind, &str, String)> = &self.promised;
        let places = [(namespace, name), ("", name), (namespace, ""), ("", "")];
        places.into_iter().any(|(namespace, name)| promised.contains(&(kind, namespace, name.into())))
    }

    /// `user`'s reference means its own namespace, and that is not known yet.
    fn is_unplaced(&self, user: &Object, namespace: &str) -> bool {
        namespace == user.place.namespace && !self.index.knows_namespace(user)
    }

    fn missing(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
        near: Option<&'a Object>,
    ) -> Option<Missing<'a>> {
        let wanted = || match namespace {
            "" => format!("{} {name}", kind.name()),
            _ => format!("{} {namespace}/{name}", kind.name()),
        };
        (near.is_some() || self.index.has_all(kind)).then(|| Missing { wanted: wanted(), near })
    }

    pub fn secret(
        &self,
        user: &Object,
        namespace: &str,
        name: &str,
        is_near: &dyn Fn(&Secret) -> bool,
    ) -> Option<Missing<'a>> {
        if self.is_promised(Kind::Secret, namespace, name) {
            return None;
        }
        let others = || self.secrets.get(name).into_iter().flatten().take(MOST_TRIED);
        let may_arrive = others().any(|(_, object)| self.asks_to_be_copied(object));
        if may_arrive && !self.index.has_all(Kind::Secret)
            || self.is_unplaced(user, namespace) && others().count() > 0
        {
            return None;
        }
        let near = others().find(|(secret, _)| is_near(secret)).map(|(_, object)| *object);
        self.missing(Kind::Secret, namespace, name, near)
    }

    /// A Certificate asks in its `secretTemplate`, so the whole text is searched.
    fn asks_to_be_copied(&self, object: &Object) -> bool {
        let mut opt_ins = all_known(&self.index.contract.settings).flat_map(|terms| terms.opt_ins.iter());
        opt_ins.any(|opt_in| object.json.contains(&*opt_in.annotation))
    }

    pub fn certificate(&self, namespace: &str, name: &str) -> Option<Missing<'a>> {
        if self.is_promised(Kind::Certificate, namespace, name) {
            return None;
        }
        // The annotation names the Certificate, and it is easy to give its Secret's name.
        let writers = self.index.secret(namespace, name).map(|secret| self.index.issuances_of(secret));
        let writer = writers.and_then(|issuances| Some(issuances.first()?.object));
        let near = writer.or_else(|| self.certificates.get(name)?.first().copied());
        self.missing(Kind::Certificate, namespace, name, near)
    }

    /// Nothing for an external issuer, whose kind is not read.
    pub fn issuer(&self, issuance: &Issuance) -> Option<Missing<'a>> {
        let (kind, namespace, name) = match issuance.issuer.split_once('/')? {
            ("Issuer", name) => (Kind::Issuer, issuance.namespace(), name),
            ("ClusterIssuer", name) => (Kind::ClusterIssuer, "", name),
            _ => return None,
        };
        if !is_subdomain(name) || self.is_promised(kind, namespace, name) {
            return None;
        }
        let others = || self.issuers.get(name).into_iter().flatten().copied().take(MOST_TRIED);
        if self.is_unplaced(issuance.object, namespace) && others().any(|other| other.kind == Some(kind)) {
            return None;
        }
        let is_in_reach = |other: &&Object| ["", issuance.namespace()].contains(&&*other.place.namespace);
        let elsewhere = || others().next().filter(|_| kind == Kind::Issuer);
        let mistyped = || {
            let all = self.index.issuers.all().map(|issuer| issuer.object).take(MOST_TRIED);
            all.filter(is_in_reach).find(|other| is_mistyped(name, &other.place.name))
        };
        self.missing(kind, namespace, name, others().find(is_in_reach).or_else(elsewhere).or_else(mistyped))
    }
}

fn text_at(object: &Object, path: &[&str]) -> Option<String> {
    let (last, parents) = path.split_last()?;
    parents.iter().fold(Map::parse(&object.json)?, |map, key| map.map(key)).text(last)
}

/// One letter is added, dropped or changed, or two are swapped. Issuers such as `ca-1` and `ca-2`, or
/// `corp-eu` and `corp-us`, differ on purpose, so the word must have four letters or more.
fn is_mistyped(given: &str, real: &str) -> bool {
    let (ours, theirs) = (given.as_bytes(), real.as_bytes());
    let start = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    let (ours, theirs) = (ours.get(start..).unwrap_or_default(), theirs.get(start..).unwrap_or_default());
    let end = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
    let differing = |rest: &[u8]| rest.get(..rest.len() - end).unwrap_or_default().to_vec();
    let is_slip = match (differing(ours).as_slice(), differing(theirs).as_slice()) {
        ([a], []) | ([], [a]) => !a.is_ascii_digit(),
        ([a], [b]) => !a.is_ascii_digit() && !b.is_ascii_digit(),
        ([a, b], [c, d]) => (a, b) == (d, c),
        _ => false,
    };
    let word = real.get(..start).unwrap_or_default().matches('-').count();
    is_slip && real.split('-').nth(word).is_some_and(|word| word.len() >= 4)
}
