//! Flux's Alert.

use crate::resource::{Items, Str, views};
use crate::rules::prelude::*;

views! {
    struct Alert<'a> { event_sources: Items<EventSource<'a>> }
    struct EventSource<'a> { namespace: Str<'a> }
}

pub const fn check(run: fn(&Case, &mut Findings) -> Result<(), Fault>) -> Check {
    Check::of(&[Kind::Alert], run).needing(Needs::Listed(Kind::Alert))
}

/// The namespace of each source, after its position.
pub fn namespaces<'a>(case: &Case<'a>) -> Result<impl Iterator<Item = (usize, Str<'a>)>, Fault> {
    let alert: Alert = case.resource.read("spec")?;
    Ok(alert.event_sources.0.into_iter().map(|source| source.namespace).enumerate())
}

pub fn field(at: usize) -> FieldPath {
    FieldPath::new("spec.eventSources").index(at).then("namespace")
}
