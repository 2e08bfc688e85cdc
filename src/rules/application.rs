//! Cozystack's ApplicationDefinition, whose `spec.secrets` tells the lineage webhook what to expose:
//! `granted-key` and `granted-all` on the definition, and `stale-exposure` on a Secret.

use super::{Case, Findings, Quoted, confirmed, grants, lookup_failed};
use crate::contract::schema::{Module, Rule};
use crate::resource::{
    Fault, Freshness, Items, KeyHolder, Kind, Miss, Nullable, Pairs, Requirement, Resource, Selector, Str,
    lineage, views,
};

/// Stands in for whatever name a tenant chooses.
const ANY_WORD: &str = "x";

views! {
    struct Definition<'a> {
        application: Nullable<Application<'a>>,
        release: Nullable<Release<'a>>,
        secrets: Nullable<Secrets<'a>>,
    }
    struct Application<'a> { kind: Str<'a> }
    struct Release<'a> { prefix: Str<'a> }
    struct Secrets<'a> {
        exclude: Items<Item<'a>>,
        include: Items<Item<'a>>,
    }
    /// A label selector and names, which must both fit.
    struct Item<'a> {
        match_labels: Pairs<'a>,
        match_expressions: Items<Requirement<'a>>,
        resource_names: Option<Vec<Str<'a>>>,
    }
}

/// What the webhook fills into a template.
struct Context<'a> {
    name: &'a str,
    kind: &'a str,
    namespace: &'a str,
}

impl Context<'_> {
    /// An action that is more than one of the three fields becomes `unknown`, if that is given.
    fn render(&self, template: &str, unknown: Option<&str>) -> Option<String> {
        let (mut text, mut rest) = (String::new(), template);
        while let Some((before, tail)) = rest.split_once("{{").filter(|_| text.len() <= 253) {
            let (action, after) = tail.split_once("}}")?;
            text += if action.starts_with('-') { before.trim_end() } else { before };
            text += match action.trim_matches('-').trim().trim_start_matches('$') {
                ".name" => self.name,
                ".kind" => self.kind,
                ".namespace" => self.namespace,
                _ => unknown?,
            };
            rest = if action.ends_with('-') { after.trim_start() } else { after };
        }
        Some(text + rest)
    }
}

impl Item<'_> {
    fn selector(&self) -> Selector<'_> {
        Selector { labels: &self.match_labels, expressions: &self.match_expressions }
    }

    fn names(&self) -> &[Str<'_>] {
        self.resource_names.as_deref().unwrap_or_default()
    }

    /// `None` where it rests on a template that only Go can run. An empty list of names selects nothing.
    fn selects(&self, name: &str, labels: &Pairs, context: &Context) -> Option<bool> {
        if !self.selector().selects(labels) {
            return Some(false);
        }
        let Some(templates) = &self.resource_names else { return Some(true) };
        any(templates.iter().map(|template| Some(context.render(template, None)? == name)))
    }
}

/// Three-valued or.
fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut all_known = Some(false);
    for answer in answers {
        if answer == Some(true) {
            return answer;
        }
        all_known = all_known.and(answer);
    }
    all_known
}

impl Definition<'_> {
    fn excludes(&self, name: &str, labels: &Pairs, context: &Context) -> bool {
        self.secrets.exclude.iter().any(|item| item.selects(name, labels, context) == Some(true))
    }

    fn kind(&self) -> String {
        self.application.kind.chars().take(253).collect::<String>().to_ascii_lowercase()
    }
}

pub(super) fn check_definition(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let definition: Definition = case.resource.parse_spec()?;
    let Secrets { exclude, include } = &*definition.secrets;
    grants::limit_names(include.iter().chain(exclude.iter()).flat_map(Item::names), "spec.secrets")?;
    let kind = definition.kind();
    let context = Context { name: ANY_WORD, kind: &kind, namespace: ANY_WORD };
    // Only an exclusion without a selector is sure to hold, since the Secret's labels are not known here.
    let sure = exclude.iter().filter(|item| item.selector().is_empty());
    if sure.clone().any(|item| item.resource_names.is_none()) {
        return Ok(());
    }
    let excluded: std::collections::HashSet<_> =
        sure.flat_map(Item::names).filter_map(|name| context.render(name, None)).collect();
    for (at, item) in include.iter().enumerate() {
        let field = format_args!("spec.secrets.include[{at}]");
        if item.names().is_empty() && item.selector().is_empty() {
            out.add(
                Rule::GrantedAll,
                field,
                "has neither names nor a selector, so it may expose every Secret of the application; add one",
            );
        }
        let mut is_reported = false;
        for (number, template) in item.names().iter().enumerate() {
            if let Some(name) =
                context.render(template, Some(ANY_WORD)).filter(|name| !excluded.contains(name))
            {
                is_reported |= grants::check_name(
                    case,
                    &name,
                    template,
                    format_args!("{field}.resourceNames[{number}]"),
                    out,
                );
            }
        }
        for holder in grants::key_holders(case)
            .iter()
            .filter(|holder| !is_reported && selects_holder(&definition, &kind, item, holder))
        {
            grants::report_holder(holder, field, out);
        }
    }
    Ok(())
}

/// A Secret from a cluster names its application in labels. One from a chart does not yet, so the
/// application is read from its name, which must then start with the definition's release prefix.
fn selects_holder(definition: &Definition, kind: &str, item: &Item, holder: &KeyHolder) -> bool {
    let selects = |name: &str| {
        let context = Context { name, kind, namespace: &holder.namespace };
        item.selects(&holder.name, &holder.labels, &context) == Some(true)
            && !definition.excludes(&holder.name, &holder.labels, &context)
    };
    if let Some(owner) = holder.labels.get(lineage::APPLICATION_KIND) {
        return owner == &*definition.application.kind
            && holder.labels.get(lineage::APPLICATION_NAME).is_some_and(selects);
    }
    let has_prefix =
        !definition.release.prefix.is_empty() && holder.name.starts_with(&*definition.release.prefix);
    item.names().iter().any(|template| {
        let open = Context { name: "*", kind, namespace: &holder.namespace }
            .render(template, None)
            .unwrap_or_default();
        match open.split_once('*') {
            None => open == holder.name && selects(ANY_WORD),
            Some((head, tail)) => {
                let name = holder.name.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
                (has_prefix || !head.is_empty()) && name.is_some_and(selects)
            }
        }
    })
}

/// The webhook labels a Secret once and skips every later write, so a label can outlive its reason.
pub(super) fn check_exposure(case: &Case, out: &mut Findings) {
    let (labels, meta) = (case.labels, &case.resource.meta);
    let Some(cluster) = case.cluster.filter(|_| labels.get(lineage::TENANT_RESOURCE) == Some("true")) else {
        return;
    };
    let (Some(kind), Some(name)) =
        (labels.get(lineage::APPLICATION_KIND), labels.get(lineage::APPLICATION_NAME))
    else {
        return;
    };
    if !out.wants(&[Rule::StaleExposure])
        || labels.get(lineage::APPLICATION_GROUP).is_some_and(|group| group != "apps.cozystack.io")
        || !case.contract.uses(Module::ApplicationDefinition, &meta.namespace)
    {
        return;
    }
    // The definition's name and whether it selects the Secret, if it is the one for this kind.
    let judge = |json: &str| {
        let resource = Resource::parse(Kind::ApplicationDefinition, json, "", case.resource.budget).ok()?;
        let definition = resource
            .parse_spec::<Definition>()
            .ok()
            .filter(|definition| &*definition.application.kind == kind)?;
        let context = Context { name, kind: &definition.kind(), namespace: &meta.namespace };
        let included =
            any(definition.secrets.include.iter().map(|item| item.selects(&meta.name, labels, &context)));
        Some((
            resource.meta.name.to_string(),
            included != Some(false) && !definition.excludes(&meta.name, labels, &context),
        ))
    };
    // A definition is not always named after its kind, so the list finds it and a get confirms it.
    let listed = cluster.definitions(kind).and_then(|all| {
        all.iter().filter_map(|json| judge(json)).max_by_key(|(_, selects)| *selects).ok_or(Miss::NotFound)
    });
    let selects = listed.and_then(|(definition, selects)| {
        confirmed(
            |answer| *answer == Ok(true),
            |freshness| match freshness {
                Freshness::Cached => Ok(selects),
                Freshness::Fresh => {
                    Ok(judge(&case.get(Kind::ApplicationDefinition, "", &definition, freshness)?)
                        .ok_or(Miss::NotFound)?
                        .1)
                }
            },
        )
    });
    let field = format_args!("metadata.labels.{}", lineage::TENANT_RESOURCE);
    let kind = Quoted(kind);
    match selects {
        Ok(true) | Err(Miss::Unknown) => {}
        Ok(false) => out.add(
            Rule::StaleExposure,
            field,
            format_args!(
                "the definition of {kind} no longer selects this Secret; set the label to \"false\""
            ),
        ),
        Err(Miss::NotFound) => out.add(
            Rule::LookupFailed,
            field,
            format_args!("no ApplicationDefinition is for {kind}; check that the application still exists"),
        ),
        Err(Miss::Failed) => lookup_failed(out, field, "the ApplicationDefinitions"),
    }
}
