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
    /// The whole request. If it is past the limits, the old object is not read.
    pub request: &'a str,
}

impl<'a> Write<'a> {
    pub fn parse(&self, budget: &'a Budget) -> Result<Resource<'a>, Fault> {
        // The old object must never be the reason for a denial, or it could not be made smaller.
        within_limits(if self.old.is_some() { self.object } else { self.request })?;
        Resource::parse(self.kind, self.object, self.namespace, budget)
    }
}

fn within_limits(json: &str) -> Result<(), Fault> {
    if json.len() > LARGEST_REQUEST {
        Err(Fault::new("request", "is over 8 MiB, too large to inspect; split the object"))
    } else if json::has_too_many_values(json) {
        Err(Fault::new("request", "has over 250,000 values, too many to inspect; split the object"))
    } else {
        Ok(())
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
        let Write { kind, old, namespace, request, .. } = *self.write;
        let parse = || {
            within_limits(request).ok()?;
            Resource::parse(kind, old?, namespace, self.budget).ok()
        };
        self.parsed.get_or_init(parse).as_ref()
    }
}
