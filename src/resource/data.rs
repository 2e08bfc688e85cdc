//! A Secret's or a ConfigMap's data, decoded once and inspected on demand.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fmt;

use super::field_path::FieldPath;
use super::json::{Fault, Pairs, Str};
use crate::material::load::{self, Cause, Certificates, Survey};
use crate::material::scan::{Contents, scan};
use crate::material::{Budget, Certificate, PrivateKey, Sensitive, Summary, Verifier, Work, encoding};

/// `NAME.crt` and `NAME.key` fields beyond this many are searched for keys but not loaded.
const MOST_SLOTS: usize = 1024;
/// Ten times the lines of PEM that fit into a Secret.
const MOST_LINES: usize = 160_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Data,
    StringData,
    BinaryData,
}

/// How a certificate field is read.
#[derive(Clone, Copy)]
pub enum Reading {
    Chain,
    Pool,
}

#[derive(Default)]
struct Loaded {
    chain: OnceCell<Result<Certificates, Cause>>,
    pool: OnceCell<Result<Certificates, Cause>>,
    anchor: OnceCell<Result<Survey, Cause>>,
    key: OnceCell<Result<PrivateKey, Cause>>,
}

pub struct Field<'a> {
    pub name: Str<'a>,
    pub section: Section,
    pub value: Sensitive,
    loaded: OnceCell<Box<Loaded>>,
}

impl From<&Field<'_>> for FieldPath {
    fn from(field: &Field) -> Self {
        Self::new(field.section.name()).key(&field.name)
    }
}

/// The field's path, never its value.
impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        FieldPath::from(self).fmt(f)
    }
}

/// The fields `NAME.crt` and `NAME.key`.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub name: &'a str,
    pub certificate: Option<&'a Field<'a>>,
    pub key: Option<&'a Field<'a>>,
}

impl Slot<'_> {
    /// Its certificate is the Secret's own, rather than one to trust.
    pub fn is_own(self) -> bool {
        self.key.is_some() || self.name == "tls"
    }
}

pub struct Data<'a> {
    /// Sorted by name.
    pub fields: Vec<Field<'a>>,
    pub budget: &'a Budget,
    pub verifier: Verifier<'a>,
    contents: OnceCell<Contents>,
    annotation_contents: OnceCell<Contents>,
}

impl<'a> Data<'a> {
    /// Each section comes with whether it is base64. Of two fields with one name the first section's counts.
    pub fn new(
        sections: [(Section, Pairs<'a>, bool); 2],
        budget: &'a Budget,
        faults: &mut Vec<Fault>,
    ) -> Self {
        let mut fields = Vec::new();
        for (section, pairs, is_base64) in sections {
            let pairs = pairs.into_vec();
            fields.reserve_exact(pairs.len());
            for (name, text) in pairs {
                let decoded = is_base64.then(|| encoding::base64(text.as_bytes(), b"\r\n"));
                if decoded.as_ref().is_some_and(Option::is_none) && faults.len() < 100 {
                    let problem = "is not base64; encode it, or put the plain text under stringData";
                    faults.push(Fault::new(FieldPath::new(section.name()).key(&name), problem));
                }
                // Text that is not base64 is searched as it stands, in case `malformed` only warns.
                let value = Sensitive::new(decoded.flatten().unwrap_or_else(|| text.as_bytes().to_vec()));
                fields.push(Field { name, section, value, loaded: OnceCell::new() });
            }
        }
        if !fields.is_sorted_by(|a, b| a.name < b.name) {
            fields.sort_by(|a, b| a.name.cmp(&b.name));
            fields.dedup_by(|a, b| a.name == b.name);
        }
        Self {
            fields,
            budget,
            verifier: Verifier::new(budget),
            contents: OnceCell::new(),
            annotation_contents: OnceCell::new(),
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.fields.binary_search_by(|field| (*field.name).cmp(name)).ok()
    }

    pub fn field(&self, name: &str) -> Option<&Field<'a>> {
        self.fields.get(self.position(name)?)
    }

    /// The path of a field, or where it would be.
    pub fn path(&self, name: &str) -> FieldPath {
        self.field(name).map_or_else(|| FieldPath::new("data").key(name), FieldPath::from)
    }

    pub fn has_same_data(&self, other: &Self) -> bool {
        self.fields
            .iter()
            .map(|field| (&field.name, &field.value))
            .eq(other.fields.iter().map(|field| (&field.name, &field.value)))
    }

    /// What the data holds, numbered by field.
    pub fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| {
            scan(self.fields.iter().map(|field| field.value.reveal()).enumerate(), self.budget)
        })
    }

    /// What the object's own annotations hold, numbered in their order.
    pub fn annotation_contents(&self, annotations: &Pairs) -> &Contents {
        // The data goes first, so that the budget is spent the same way whichever rule asks.
        self.contents();
        self.annotation_contents.get_or_init(|| {
            scan(annotations.iter().map(|(_, value)| value.as_bytes()).enumerate(), self.budget)
        })
    }

    pub fn holds_key_in(&self, name: &str) -> bool {
        self.position(name).is_some_and(|at| self.contents().keys.iter().any(|key| key.value == at))
    }

    /// Each certificate anywhere in the data whose key is there too, with the key's field.
    pub fn certificates_with_key(&self, wanted: fn(&Summary) -> bool) -> Vec<(&Field<'a>, &Summary)> {
        let Contents { keys, certificates, .. } = self.contents();
        if !certificates.iter().any(wanted) {
            return Vec::new();
        }
        let identified =
            keys.iter().rev().filter_map(|key| Some((key.parsed.as_ref()?.id(self.budget)?, key.value)));
        let fields: HashMap<_, _> = identified.collect();
        let wanted = certificates.iter().filter(|found| wanted(found));
        wanted.filter_map(|found| Some((self.fields.get(*fields.get(&found.key?)?)?, found))).collect()
    }

    /// A field that holds a CA's key: `ca.key`, or the key of a certificate that passes `is_ca`.
    pub fn ca_key(&self, is_ca: fn(&Summary) -> bool) -> Option<&Field<'a>> {
        let named = self.field("ca.key").filter(|_| self.holds_key_in("ca.key"));
        named.or_else(|| self.certificates_with_key(is_ca).first().map(|(field, _)| *field))
    }

    pub fn slots(&self) -> Vec<Slot<'_>> {
        let names = self
            .fields
            .iter()
            .filter_map(|field| field.name.strip_suffix(".crt").or(field.name.strip_suffix(".key")));
        let mut names: Vec<_> = names.take(2 * MOST_SLOTS).chain(["ca", "tls"]).collect();
        names.sort_unstable();
        names.dedup();
        let slots = names.into_iter().map(|name| {
            let field = |suffix| self.field(&[name, suffix].concat());
            Slot { name, certificate: field(".crt"), key: field(".key") }
        });
        slots.filter(|slot| slot.certificate.or(slot.key).is_some()).collect()
    }

    /// `None` for an empty field, which is a placeholder.
    fn load<'f, T>(
        &self,
        field: &'f Field,
        cell: fn(&Loaded) -> &OnceCell<Result<T, Cause>>,
        load: impl Fn(&[u8]) -> Result<T, Cause>,
    ) -> Option<Result<&'f T, Cause>> {
        let text = Some(field.value.reveal()).filter(|text| !text.is_empty())?;
        let loaded = cell(field.loaded.get_or_init(Box::default)).get_or_init(|| {
            let lines = memchr::memchr_iter(b'\n', text).count();
            match lines <= MOST_LINES && self.budget.spend(Work::PemLines, lines) {
                true => load(text),
                false => Err("has far more lines than PEM of this size would; put only PEM blocks here"),
            }
        });
        Some(loaded.as_ref().map_err(|cause| *cause))
    }

    pub fn certificates<'f>(
        &self,
        field: &'f Field,
        reading: Reading,
    ) -> Option<Result<&'f Certificates, Cause>> {
        match reading {
            Reading::Chain => self.load(field, |loaded| &loaded.chain, load::chain),
            Reading::Pool => self.load(field, |loaded| &loaded.pool, load::pool),
        }
    }

    /// The field read as a trust anchor.
    pub fn anchor<'f>(&self, field: &'f Field) -> Option<Result<&'f Survey, Cause>> {
        let survey = |text: &[u8]| {
            let mut survey = Survey::default();
            load::anchor(text, |certificate| survey.add(certificate)).map(|()| survey)
        };
        self.load(field, |loaded| &loaded.anchor, survey)
    }

    /// The field's certificates, or none if it does not load.
    pub fn loaded<'f>(&self, field: Option<&'f Field>, reading: Reading) -> &'f [Certificate] {
        field.and_then(|field| self.certificates(field, reading)?.ok()).map_or(&[], |loaded| &loaded.all)
    }

    pub fn key<'f>(&self, field: &'f Field) -> Option<Result<&'f PrivateKey, Cause>> {
        self.load(field, |loaded| &loaded.key, |text| load::key(text, self.budget).map(|(key, _)| key))
    }
}

impl Section {
    pub fn name(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::StringData => "stringData",
            Self::BinaryData => "binaryData",
        }
    }
}
