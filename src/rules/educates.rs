//! Educates' handshake: a copy needs a rule that reaches its namespace, and its importer's consent.
//! Every message is a constant, so the shared token cannot be printed.

use super::{Case, Findings, confirmed, lookup_failed};
use crate::contract::glob;
use crate::contract::schema::{Module, Rule};
use crate::resource::{
    Fault, Freshness, Items, Kind, Miss, Nullable, Owner, Pairs, Requirement, Resource, Selector, Str, views,
};

const SOURCE: &str = "secrets.educates.dev/secret-name";
const RULE: &str = "secrets.educates.dev/copier-rule";

views! {
    struct Rules<'a> { rules: Items<CopyRule<'a>> }
    struct CopyRule<'a> {
        source_secret: Nullable<Reference<'a>>,
        target_secret: Nullable<Reference<'a>>,
        target_namespaces: Nullable<Namespaces<'a>>,
        copy_authorization: Nullable<Authorization<'a>>,
    }
    struct Importer<'a> {
        source_secret: Nullable<Reference<'a>>,
        source_namespaces: Nullable<Namespaces<'a>>,
        copy_authorization: Nullable<Authorization<'a>>,
    }
    struct Reference<'a> { name: Option<Str<'a>>, namespace: Str<'a> }
    struct Authorization<'a> { shared_secret: Option<Str<'a>> }
    struct Namespaces<'a> {
        name_selector: Nullable<ByName<'a>>,
        uid_selector: Nullable<ByUid<'a>>,
        owner_selector: Nullable<ByOwner<'a>>,
        label_selector: Nullable<ByLabel<'a>>,
    }
    struct ByName<'a> { match_names: Option<Vec<Str<'a>>> }
    struct ByUid<'a> { #[serde(rename = "matchUIDs")] match_uids: Items<Str<'a>> }
    struct ByOwner<'a> { match_owners: Items<Owner<'a>> }
    struct ByLabel<'a> { match_labels: Pairs<'a>, match_expressions: Items<Requirement<'a>> }
}

/// With exclusions alone, every other name fits.
fn names_admit(globs: &[Str], name: &str) -> bool {
    let mut included = globs.iter().filter(|glob| !glob.starts_with('!')).peekable();
    (included.peek().is_none() || included.any(|glob| glob::fits_fnmatch(glob, name)))
        && !globs.iter().filter_map(|glob| glob.strip_prefix('!')).any(|glob| glob::fits_fnmatch(glob, name))
}

impl Namespaces<'_> {
    fn labels(&self) -> Selector<'_> {
        Selector {
            labels: &self.label_selector.match_labels,
            expressions: &self.label_selector.match_expressions,
        }
    }

    fn needs_object(&self) -> bool {
        !(self.uid_selector.match_uids.is_empty()
            && self.owner_selector.match_owners.is_empty()
            && self.labels().is_empty())
    }

    fn admits_target(&self, name: &str) -> bool {
        self.name_selector
            .match_names
            .as_ref()
            .map_or(!name.starts_with("kube-"), |globs| names_admit(globs, name))
    }

    fn admits_object(&self, namespace: &Resource) -> bool {
        let (uids, owners, meta) =
            (&self.uid_selector.match_uids, &self.owner_selector.match_owners, &namespace.meta);
        let same = |a: &Owner, b: &Owner| {
            (&a.api_version, &a.kind, &a.name, &a.uid) == (&b.api_version, &b.kind, &b.name, &b.uid)
        };
        (uids.is_empty() || uids.contains(&meta.uid))
            && (owners.is_empty()
                || owners.iter().any(|wanted| meta.owner_references.iter().any(|owner| same(wanted, owner))))
            && self.labels().selects(&meta.labels)
    }

    /// Leaving out `kube-*` is the default, and no narrowing.
    fn reaches_everywhere(&self) -> bool {
        let globs = self.name_selector.match_names.as_deref().unwrap_or_default();
        let mut included = globs.iter().filter(|glob| !glob.starts_with('!')).peekable();
        let is_all = |glob: &Str| glob.contains('*') && matches!(glob.trim_matches('*'), "" | "?");
        !self.needs_object()
            && (included.peek().is_none() || included.any(is_all))
            && globs.iter().all(|glob| !glob.starts_with('!') || glob.starts_with("!kube-"))
    }
}

/// The number and the source of each rule that copies to all namespaces unasked.
pub fn unbounded_rules(copier: &Resource) -> Result<Vec<(usize, String)>, Fault> {
    let spec: Rules = copier.parse_spec()?;
    let rules = spec.rules.iter().enumerate();
    let unbounded = rules.filter(|(_, rule)| {
        rule.copy_authorization.shared_secret.is_none() && rule.target_namespaces.reaches_everywhere()
    });
    let source =
        |secret: &Reference| [&secret.namespace, "/", secret.name.as_deref().unwrap_or_default()].concat();
    Ok(unbounded.map(|(at, rule)| (at, source(&rule.source_secret))).collect())
}

pub(super) fn check_copier(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    for (at, _) in unbounded_rules(case.resource)? {
        let message = "copies a Secret into every namespace without consent; narrow targetNamespaces, or set copyAuthorization";
        out.add(Rule::CopiedEverywhere, format_args!("spec.rules[{at}].targetNamespaces"), message);
    }
    Ok(())
}

enum Refusal {
    Unauthorized(&'static str),
    Unread(Miss),
}

pub(super) fn check_copy(case: &Case, out: &mut Findings) {
    let meta = &case.resource.meta;
    if case.cluster.is_none()
        || meta.annotations.get(SOURCE).or(meta.annotations.get(RULE)).is_none()
        || !out.wants(&[Rule::CopyUnauthorized])
        || !case.contract.uses(Module::SecretCopier, &meta.namespace)
    {
        return;
    }
    let field = format_args!("metadata.annotations.{RULE}");
    match confirmed(Result::is_ok, |freshness| authorize(case, freshness)) {
        Ok(()) | Err(Refusal::Unread(Miss::Unknown)) => {}
        Err(Refusal::Unauthorized(why)) => out.add(Rule::CopyUnauthorized, field, why),
        Err(Refusal::Unread(_)) => lookup_failed(out, field, "the copy's rule, importer or namespace"),
    }
}

fn authorize(case: &Case, freshness: Freshness) -> Result<(), Refusal> {
    use Refusal::{Unauthorized, Unread};

    let meta = &case.resource.meta;
    let mark = |key| meta.annotations.get(key).and_then(|value| value.split_once('/'));
    let unmarked = "does not name both a source and its copier or exporter; leave copies to Educates";
    let ((source_namespace, source_name), rule) =
        mark(SOURCE).zip(mark(RULE)).ok_or(Unauthorized(unmarked))?;
    let (kind, namespace, name) = match rule {
        ("secretcopier", name) => (Kind::SecretCopier, "", name),
        ("secretexporter", name) if name == source_name => (Kind::SecretExporter, source_namespace, name),
        _ => return Err(Unauthorized(unmarked)),
    };
    let get = |kind, namespace, name| match case.get(kind, namespace, name, freshness) {
        Err(Miss::NotFound) => Ok(None),
        found => found.map(Some).map_err(Unread),
    };
    let parse =
        |kind, json| Resource::parse(kind, json, "", case.resource.budget).map_err(|_| Unread(Miss::Failed));
    let json = get(kind, namespace, name)?
        .ok_or(Unauthorized("the copier or exporter that it names does not exist; create it first"))?;
    let config = parse(kind, &json)?;
    let spec: Rules = config.parse_spec().map_err(|_| Unread(Miss::Failed))?;

    let is_source = |secret: &Reference| {
        secret.name.as_deref() == Some(source_name) && &*secret.namespace == source_namespace
    };
    let mut rules: Vec<_> = (spec.rules.iter())
        .filter(|rule| kind == Kind::SecretExporter || is_source(&rule.source_secret))
        .filter(|rule| rule.target_secret.name.as_deref().unwrap_or(source_name) == &*meta.name)
        .filter(|rule| rule.target_namespaces.admits_target(&meta.namespace))
        .collect();
    if rules.iter().any(|rule| rule.target_namespaces.needs_object()) {
        let json = case.get(Kind::Namespace, "", &meta.namespace, freshness).map_err(Unread)?;
        let namespace = Resource::parse(Kind::Namespace, &json, "", case.resource.budget)
            .map_err(|_| Unread(Miss::Failed))?;
        rules.retain(|rule| rule.target_namespaces.admits_object(&namespace));
    }
    if rules.is_empty() {
        return Err(Unauthorized(
            "no rule copies that source to this name and namespace; add one to the copier or exporter",
        ));
    }

    let json = get(Kind::SecretImporter, &meta.namespace, &meta.name)?;
    let importer = json.as_deref().map(|json| parse(Kind::SecretImporter, json)).transpose()?;
    let importer = importer
        .as_ref()
        .map(Resource::parse_spec::<Importer>)
        .transpose()
        .map_err(|_| Unread(Miss::Failed))?;
    let offered = importer.as_ref().and_then(|importer| importer.copy_authorization.shared_secret.as_ref());
    let own_uid = Some(&config.meta.uid).filter(|_| kind == Kind::SecretExporter);
    if !rules.iter().any(|rule| {
        rule.copy_authorization.shared_secret.as_ref().or(own_uid).is_none_or(|token| offered == Some(token))
    }) {
        return Err(Unauthorized(
            "no SecretImporter of this name holds the rule's token; create one with the same sharedSecret",
        ));
    }
    let accepts = |importer: &Importer| {
        names_admit(
            importer.source_namespaces.name_selector.match_names.as_deref().unwrap_or_default(),
            source_namespace,
        ) && importer.source_secret.name.as_deref().is_none_or(|name| name == source_name)
    };
    match importer.as_ref().is_none_or(accepts) {
        true => Ok(()),
        false => Err(Unauthorized(
            "the SecretImporter does not accept this source; change its sourceNamespaces or sourceSecret",
        )),
    }
}
