//! The rule `stale-exposure`.

use super::definition::{Definition, Fields};
use super::lineage;
use crate::resource::{Freshness, Lookup, Miss};
use crate::rules::core::lookup_failed;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    quarantine: Some(|_| Some(vec![(lineage::TENANT_RESOURCE, "false")])),
    checks: &[Check::secret(check)
        .needing(Needs::Listed(Kind::ApplicationDefinition))
        .looking_up(&[DEFINITIONS])
        .only_with_lookups()],
    ..Rule::new("stale-exposure", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A Secret is tenant-visible, but its application no longer selects it.",
    why: "Cozystack's lineage webhook labels a Secret once and never looks again, so a label can \
        outlive its reason.",
    fix: "Set `internal.cozystack.io/tenantresource` to `\"false\"`.",
    example: Example::new(
        "lookups: true",
        "\
apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata: {name: redis}
spec: {application: {kind: Redis}, secrets: {include: []}}
---
apiVersion: v1
kind: Secret
metadata:
  name: redis-a-admin
  namespace: tenant-shop
  labels:
    internal.cozystack.io/tenantresource: \"true\"
    apps.cozystack.io/application.kind: Redis
    apps.cozystack.io/application.name: a
stringData: {password: hunter2}",
    ),
};

const KIND_FIELD: &str = "spec.application.kind";
/// A whole definition would carry its application's OpenAPI schema.
const DEFINITIONS: Lookup = Lookup {
    lists: true,
    fields: &["metadata.name", KIND_FIELD, "spec.secrets"],
    ..Lookup::of(Kind::ApplicationDefinition)
};

fn check(case: &Case, _: &Data, out: &mut Findings) {
    let labels = case.labels;
    if labels.get(lineage::TENANT_RESOURCE) != Some("true")
        || labels.get(lineage::APPLICATION_GROUP).is_some_and(|group| group != "apps.cozystack.io")
    {
        return;
    }
    let Some((kind, name)) = labels.get(lineage::APPLICATION_KIND).zip(labels.get(lineage::APPLICATION_NAME))
    else {
        return;
    };
    let field = FieldPath::new("metadata.labels").key(lineage::TENANT_RESOURCE);
    let (answer, kind) = (is_selected(case, kind, name), Quoted(kind));
    match answer {
        Ok(true) | Err(Miss::Unknown) => {}
        Ok(false) => {
            let message = format_args!(
                "the definition of {kind} no longer selects this Secret; set the label to \"false\""
            );
            RULE.report(out, field, message);
        }
        Err(Miss::NotFound) => {
            let message = format_args!(
                "no ApplicationDefinition is for {kind}; check that the application still exists"
            );
            lookup_failed::RULE.report(out, field, message);
        }
        Err(Miss::Failed) => lookup_failed::report(out, field, "the ApplicationDefinitions"),
    }
}

fn is_selected(case: &Case, kind: &str, application: &str) -> Result<bool, Miss> {
    let (name, labels) = (&*case.resource.meta.name, case.labels);
    // The definition's name and whether it selects the Secret, if it is the one for this kind.
    let judge = |json: &str| {
        let resource = case.parse(&DEFINITIONS, json).ok()?;
        let definition =
            resource.read::<Definition>("spec").ok().filter(|found| &*found.application.kind == kind)?;
        // Longer than any name, and so no dearer to fill in than it need be.
        let application = application.get(..application.floor_char_boundary(254))?;
        let fields = Fields { name: application, kind: &definition.kind(), namespace: case.namespace() };
        let selects = definition.includes(name, labels, &fields) != Some(false)
            && !definition.excludes(name, labels, &fields);
        Some((resource.meta.name.to_string(), selects))
    };
    // A definition is not always named after its kind, so the list finds it and a get confirms it.
    let listed = case.list(&DEFINITIONS, KIND_FIELD, kind)?;
    let best = listed.iter().filter_map(|json| judge(json)).max_by_key(|(_, selects)| *selects);
    let (definition, selects) = best.ok_or(Miss::NotFound)?;
    if selects {
        return Ok(true);
    }
    let fresh = case.get(&DEFINITIONS, "", &definition, Freshness::Fresh)?;
    judge(&fresh).map(|(_, selects)| selects).ok_or(Miss::NotFound)
}
