//! `ca-source` for a TenantProjection, which asks the controller to extract a CA from a Secret beside it.

use crate::resource::{Freshness, Items, Lookup, Miss, QuotedName, Str, views};
use crate::rules::case::confirmed;
use crate::rules::core::{ca_source, lookup_failed};
use crate::rules::prelude::*;

const SECRET: Lookup = Lookup::of(Kind::Secret);
/// The controller takes one. This bounds the look-ups.
const MOST_PROJECTIONS: usize = 4;

pub static EXTENSION: Extension = Extension {
    reports: &[&ca_source::RULE],
    check: Check::of(&[Kind::TenantProjection], check)
        .needing(Needs::Listed(Kind::TenantProjection))
        .looking_up(&[SECRET])
        .only_with_lookups(),
};

views! {
    struct Spec<'a> { projections: Items<Projection<'a>> }
    struct Projection<'a> { source_secret_name: Str<'a>, source_key: Str<'a> }
}

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let spec: Spec = case.resource.read("spec")?;
    if spec.projections.len() > MOST_PROJECTIONS {
        ca_source::RULE.report(
            out,
            "spec.projections",
            "are too many to check, and the controller takes one; keep one",
        );
    }
    for (at, projection) in spec.projections.iter().enumerate().take(MOST_PROJECTIONS) {
        let field = FieldPath::new("spec.projections").index(at);
        let fine = |answer: &Result<_, _>| !matches!(answer, Ok(Some(_)) | Err(Miss::Failed));
        match confirmed(fine, |freshness| problem(case, projection, freshness)) {
            Ok(Some(problem)) => {
                let name = QuotedName(&projection.source_secret_name);
                let about = || About::object(format_args!("Secret/{}/{name}", QuotedName(case.namespace())));
                ca_source::RULE.report_about(out, field, &about, &problem);
            }
            Err(Miss::Failed) => lookup_failed::report(out, field, "the Secret"),
            // A chart renders the projection before the operator makes the Secret.
            Ok(None) | Err(Miss::NotFound | Miss::Unknown) => {}
        }
    }
    Ok(())
}

fn problem(case: &Case, projection: &Projection, freshness: Freshness) -> Result<Option<String>, Miss> {
    let name = &*projection.source_secret_name;
    let json = case.get(&SECRET, case.namespace(), name, freshness)?;
    let secret = case.parse(&SECRET, &json)?;
    // A Secret with only empty fields is a placeholder, and as good as absent.
    let data = secret
        .data()
        .filter(|data| data.fields.iter().any(|field| !field.value.is_empty()))
        .ok_or(Miss::NotFound)?;
    let key =
        Some(projection.source_key.trim()).filter(|key| !key.is_empty()).unwrap_or(ca_source::DEFAULT_FIELD);
    Ok(ca_source::problem(data, key)
        .map(|problem| format!("in Secret {}, {}: {problem}", QuotedName(name), data.path(key))))
}
