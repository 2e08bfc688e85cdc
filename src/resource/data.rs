//! A Secret's or a ConfigMap's data, decoded once and inspected on demand.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;

use super::field_path::FieldPath;
use super::json::{Fault, Pairs, Str};
use crate::material::load::{self, Certificates, Survey};
use crate::material::scan::{Contents, FoundCertificate, FoundKey, scan};
use crate::material::{Budget, Cause, Certificate, PrivateKey, Sensitive, Verifier, encoding};

/// `NAME.crt` and `NAME.key` fields beyond this many are searched for keys but not loaded.
const MOST_SLOTS: usize = 1024;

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
    is_in_slot: bool,
    loaded: OnceCell<Box<Loaded>>,
}

impl Field<'_> {
    /// It is called `NAME.crt` or `NAME.key`.
    pub fn is_in_slot(&self) -> bool {
        self.is_in_slot
    }

    fn slot_name(&self) -> Option<&str> {
        self.name.strip_suffix(".crt").or(self.name.strip_suffix(".key"))
    }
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
    /// The positions of each slot's certificate and key.
    slots: OnceCell<Vec<[Option<usize>; 2]>>,
    /// The positions of a key's field and of its certificate in `contents`.
    pairs: OnceCell<Vec<(usize, usize)>>,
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
                let is_in_slot = name.ends_with(".crt") || name.ends_with(".key");
                fields.push(Field { name, section, value, is_in_slot, loaded: OnceCell::new() });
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
            slots: OnceCell::new(),
            pairs: OnceCell::new(),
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

    pub fn keys_in(&self, name: &str) -> &[FoundKey] {
        self.position(name).map_or(&[], |at| found_in(&self.contents().keys, at, |key| key.value))
    }

    pub fn certificates_in(&self, name: &str) -> &[FoundCertificate] {
        self.position(name).map_or(&[], |at| found_in(&self.contents().certificates, at, |found| found.value))
    }

    pub fn holds_key_in(&self, name: &str) -> bool {
        !self.keys_in(name).is_empty()
    }

    /// Each certificate anywhere in the data whose key is there too, with the key's first field.
    pub fn pairs(&self) -> impl Iterator<Item = (&Field<'a>, &FoundCertificate)> {
        let Contents { keys, certificates, .. } = self.contents();
        let pair = || {
            if certificates.is_empty() {
                return Vec::new();
            }
            let mut fields = BTreeMap::new();
            for key in keys {
                if let Some(id) = key.parsed.as_ref().and_then(|parsed| parsed.id(self.budget)) {
                    fields.entry(id).or_insert(key.value);
                }
            }
            let field = |found: &FoundCertificate| fields.get(&found.certificate.public_key().id()?).copied();
            certificates.iter().enumerate().filter_map(|(at, found)| Some((field(found)?, at))).collect()
        };
        let positions = self.pairs.get_or_init(pair).iter();
        positions.filter_map(|(field, at)| Some((self.fields.get(*field)?, certificates.get(*at)?)))
    }

    /// A field that holds a CA's key: `ca.key`, or the key of a certificate that passes `is_ca`.
    pub fn ca_key(&self, is_ca: fn(&Certificate) -> bool) -> Option<&Field<'a>> {
        let named = self.field("ca.key").filter(|_| self.holds_key_in("ca.key"));
        named.or_else(|| self.pairs().find(|(_, found)| is_ca(&found.certificate)).map(|(field, _)| field))
    }

    pub fn slots(&self) -> Vec<Slot<'_>> {
        let find = || {
            let names = self.fields.iter().filter_map(Field::slot_name).take(2 * MOST_SLOTS);
            let mut names: Vec<_> = names.chain(["ca", "tls"]).collect();
            names.sort_unstable();
            names.dedup();
            let positions =
                |name: &str| [".crt", ".key"].map(|suffix| self.position(&[name, suffix].concat()));
            names.into_iter().map(positions).collect()
        };
        let slot = |positions: &[Option<usize>; 2]| {
            let [certificate, key] = positions.map(|at| self.fields.get(at?));
            Some(Slot { name: certificate.or(key)?.slot_name()?, certificate, key })
        };
        self.slots.get_or_init(find).iter().filter_map(slot).collect()
    }

    /// `None` for an empty field, which is a placeholder.
    fn load<'f, T>(
        &self,
        field: &'f Field,
        cell: fn(&Loaded) -> &OnceCell<Result<T, Cause>>,
        load: impl Fn(&[u8], &Budget) -> Result<T, Cause>,
    ) -> Option<Result<&'f T, Cause>> {
        let text = Some(field.value.reveal()).filter(|text| !text.is_empty())?;
        let loaded = cell(field.loaded.get_or_init(Box::default)).get_or_init(|| load(text, self.budget));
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
        let survey = |text: &[u8], budget: &Budget| {
            let mut survey = Survey::default();
            load::anchor(text, budget, |certificate| survey.add(certificate)).map(|()| survey)
        };
        self.load(field, |loaded| &loaded.anchor, survey)
    }

    /// The field's certificates, or none if it does not load.
    pub fn loaded<'f>(&self, field: Option<&'f Field>, reading: Reading) -> &'f [Certificate] {
        field.and_then(|field| self.certificates(field, reading)?.ok()).map_or(&[], |loaded| &loaded.all)
    }

    pub fn key<'f>(&self, field: &'f Field) -> Option<Result<&'f PrivateKey, Cause>> {
        self.load(field, |loaded| &loaded.key, |text, budget| load::key(text, budget).map(|(key, _)| key))
    }
}

/// What a search found in one of the values that it numbered.
fn found_in<T>(found: &[T], value: usize, value_of: fn(&T) -> usize) -> &[T] {
    let rest = found.get(found.partition_point(|each| value_of(each) < value)..).unwrap_or_default();
    rest.get(..rest.partition_point(|each| value_of(each) == value)).unwrap_or_default()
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
