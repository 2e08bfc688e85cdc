//! The annotation by which a writer gives up a key on purpose. It lists pins, so left on it excuses no other key.

use std::collections::HashSet;
use std::fmt::{self, Display};

use crate::material::Pin;
use crate::rules::prelude::*;

pub const RETIRE: &str = "pki-contract/retire";

/// The most that Kubernetes takes in all of an object's annotations.
const LONGEST: usize = 256 << 10;

/// The pins that the stored object and the new one list.
pub struct Consent<'a>(HashSet<&'a [u8]>);

impl<'a> Consent<'a> {
    pub fn of(case: &Case<'a>) -> Self {
        let objects = [Some(case.resource), case.old()].into_iter().flatten();
        let lists = objects.filter_map(|object| object.meta.annotations.get(RETIRE));
        let is_between = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+/=:".contains(byte);
        let words =
            lists.filter(|list| list.len() <= LONGEST).flat_map(|list| list.as_bytes().split(is_between));
        Self(words.filter(|word| word.starts_with(b"sha256:")).collect())
    }

    pub fn covers(&self, pin: Pin) -> bool {
        self.0.contains(pin.to_string().as_bytes())
    }
}

/// The annotation for these pins, as `kubectl annotate` takes it. It ends a message.
pub struct Retire<'p>(pub &'p [Pin]);

impl Display for Retire<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "annotate {RETIRE}")?;
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(at, pin)| write!(f, "{}{pin}", if at == 0 { "=" } else { "," }))
    }
}
