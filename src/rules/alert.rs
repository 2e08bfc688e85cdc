//! Flux's Alert: a gate for the wildcard namespace, under a kill switch that always wins.

use super::{Case, Findings, Quoted};
use crate::contract::schema::Rule;
use crate::resource::{Fault, Items, Str, views};

views! {
    struct Alert<'a> { event_sources: Items<Source<'a>> }
    struct Source<'a> { namespace: Str<'a> }
}

pub(super) fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let switches = &case.contract.settings.alerts;
    for (at, source) in case.resource.parse_spec::<Alert>()?.event_sources.iter().enumerate() {
        let field = format_args!("spec.eventSources[{at}].namespace");
        match &*source.namespace {
            "*" if switches.no_cross_namespace_refs => {
                out.add(Rule::WildcardNamespace, field, "'*' is disallowed by alerts.noCrossNamespaceRefs");
            }
            "*" if !switches.enable_namespace_wildcard => {
                out.add(
                    Rule::WildcardNamespace,
                    field,
                    "'*' is not allowed; enable via alerts.enableNamespaceWildcard",
                );
            }
            other
                if switches.no_cross_namespace_refs
                    && !other.is_empty()
                    && other != &*case.resource.meta.namespace =>
            {
                let message = format_args!(
                    "'{}' is disallowed by alerts.noCrossNamespaceRefs; create the Alert in that namespace",
                    Quoted(other)
                );
                out.add(Rule::CrossNamespace, field, message);
            }
            _ => {}
        }
    }
    Ok(())
}
