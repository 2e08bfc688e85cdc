//! A CREATE or an UPDATE, before its objects are parsed.

use std::cell::OnceCell;

use crate::material::Budget;
use crate::resource::{Fault, Kind, Resource, json};
use crate::rules::Previous;

const LARGEST_REQUEST: usize = 8 << 20;

pub struct Write<'a> {
    pub kind: Kind,
    pub namespace: &'a str,
    pub name: &'a str,
    pub object: &'a str,
    /// Present for an UPDATE.
    pub old: Option<&'a str>,
    pub user: &'a str,
    /// The whole request, which the limits apply to.
    pub request: &'a str,
}

impl<'a> Write<'a> {
    pub fn parse(&self, budget: &'a Budget) -> Result<Resource<'a>, Fault> {
        if self.request.len() > LARGEST_REQUEST {
            Err(Fault::new("request", "is over 8 MiB, too large to inspect; split the object"))
        } else if json::has_too_many_values(self.request) {
            Err(Fault::new("request", "has over 250,000 values, too many to inspect; split the object"))
        } else {
            Resource::parse(self.kind, self.object, self.namespace, budget)
        }
    }
}

pub(super) struct OldObject<'w, 'a> {
    write: &'w Write<'a>,
    budget: &'a Budget,
    parsed: OnceCell<Option<Resource<'a>>>,
}

impl<'w, 'a> OldObject<'w, 'a> {
    pub fn new(write: &'w Write<'a>, budget: &'a Budget) -> Self {
        Self { write, budget, parsed: OnceCell::new() }
    }
}

impl Previous for OldObject<'_, '_> {
    fn resource(&self) -> Option<&Resource<'_>> {
        let Write { kind, old, namespace, .. } = *self.write;
        self.parsed.get_or_init(|| Resource::parse(kind, old?, namespace, self.budget).ok()).as_ref()
    }
}
