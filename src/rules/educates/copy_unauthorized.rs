//! The rule `copy-unauthorized`.

use super::spec::{CopyRule, Importer, Reference, Rules};
use crate::resource::{Freshness, Lookup, Miss, Str};
use crate::rules::case::confirmed;
use crate::rules::core::lookup_failed;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    checks: &[Check::secret(check)
        .needing(Needs::Listed(Kind::SecretCopier))
        .looking_up(&[COPIER, EXPORTER, IMPORTER, NAMESPACE])
        .only_with_lookups()],
    ..Rule::new("copy-unauthorized", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A copy lacks its exporter's or importer's consent.",
    why: "In Educates both ends must agree to a copy: a rule must reach the namespace, and an \
        importer there must hold its token.",
    fix: "Align the rule, the importer and their token.",
    example: Example::new(
        "\
presets: [educates]
lookups: true",
        "\
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  annotations:
    secrets.educates.dev/secret-name: bank/db
    secrets.educates.dev/copier-rule: secretexporter/db
stringData: {password: hunter2}",
    ),
};

const SOURCE_MARK: &str = "secrets.educates.dev/secret-name";
const RULE_MARK: &str = "secrets.educates.dev/copier-rule";

const COPIER: Lookup = Lookup::of(Kind::SecretCopier);
const EXPORTER: Lookup = Lookup::of(Kind::SecretExporter);
const IMPORTER: Lookup = Lookup::of(Kind::SecretImporter);
const NAMESPACE: Lookup = Lookup::of(Kind::Namespace);

/// Every message is a constant, so the shared token cannot be printed.
enum Refusal {
    Unauthorized(&'static str),
    Unread(Miss),
}

const TOO_MUCH: Refusal =
    Refusal::Unauthorized("its rules have too many patterns to check; shorten their selectors");

impl From<Miss> for Refusal {
    fn from(miss: Miss) -> Self {
        Self::Unread(miss)
    }
}

impl From<Fault> for Refusal {
    fn from(_: Fault) -> Self {
        Self::Unread(Miss::Failed)
    }
}

fn check(case: &Case, _: &Data, out: &mut Findings) {
    let annotations = &case.resource.meta.annotations;
    if annotations.get(SOURCE_MARK).or(annotations.get(RULE_MARK)).is_none() {
        return;
    }
    let field = FieldPath::annotation(RULE_MARK);
    match confirmed(Result::is_ok, |freshness| authorize(case, freshness)) {
        Ok(()) | Err(Refusal::Unread(Miss::Unknown)) => {}
        Err(Refusal::Unauthorized(why)) => RULE.report(out, field, why),
        Err(Refusal::Unread(_)) => {
            lookup_failed::report(out, field, "the copy's rule, importer or namespace")
        }
    }
}

fn if_any(answer: Result<String, Miss>) -> Result<Option<String>, Miss> {
    match answer {
        Err(Miss::NotFound) => Ok(None),
        found => found.map(Some),
    }
}

fn authorize(case: &Case, freshness: Freshness) -> Result<(), Refusal> {
    const UNMARKED: Refusal = Refusal::Unauthorized(
        "does not name both a source and its copier or exporter; leave copies to Educates",
    );
    let meta = &case.resource.meta;
    let mark = |key| meta.annotations.get(key).and_then(|value| value.split_once('/'));
    let (source @ (source_namespace, source_name), rule) =
        mark(SOURCE_MARK).zip(mark(RULE_MARK)).ok_or(UNMARKED)?;
    let (lookup, name) = match rule {
        ("secretcopier", name) => (&COPIER, name),
        ("secretexporter", name) if name == source_name => (&EXPORTER, name),
        _ => return Err(UNMARKED),
    };
    let json = if_any(case.get(lookup, source_namespace, name, freshness))?.ok_or(Refusal::Unauthorized(
        "the copier or exporter that it names does not exist; create it first",
    ))?;
    let config = case.parse(lookup, &json)?;
    let spec: Rules = config.read("spec")?;

    let is_exporter = config.kind == Kind::SecretExporter;
    let is_source = |secret: &Reference| {
        secret.name.as_deref() == Some(source_name) && &*secret.namespace == source_namespace
    };
    let rules = (spec.rules.iter())
        .filter(|rule| is_exporter || is_source(&rule.source_secret))
        .filter(|rule| rule.target_secret.name.as_deref().unwrap_or(source_name) == &*meta.name);
    let rules = reaching_the_namespace(case, rules.collect(), freshness)?;
    if rules.is_empty() {
        return Err(Refusal::Unauthorized(
            "no rule copies that source to this name and namespace; add one to the copier or exporter",
        ));
    }
    let own_uid = Some(&config.meta.uid).filter(|_| is_exporter);
    let tokens: Vec<_> =
        rules.iter().map(|rule| rule.copy_authorization.shared_secret.as_ref().or(own_uid)).collect();
    check_importer(case, source, &tokens, freshness)
}

fn reaching_the_namespace<'r, 'a>(
    case: &Case,
    rules: Vec<&'r CopyRule<'a>>,
    freshness: Freshness,
) -> Result<Vec<&'r CopyRule<'a>>, Refusal> {
    let keep = |rules: Vec<&'r CopyRule<'a>>, admits: &dyn Fn(&CopyRule) -> Option<bool>| {
        let answers = rules.into_iter().filter_map(|rule| {
            admits(rule).map(|is_kept| is_kept.then_some(rule)).ok_or(TOO_MUCH).transpose()
        });
        answers.collect::<Result<Vec<_>, _>>()
    };
    let rules =
        keep(rules, &|rule| rule.target_namespaces.admits_target(case.namespace(), case.resource.budget))?;
    if !rules.iter().any(|rule| rule.target_namespaces.needs_object()) {
        return Ok(rules);
    }
    let json = case.get(&NAMESPACE, "", case.namespace(), freshness)?;
    let namespace = case.parse(&NAMESPACE, &json)?;
    keep(rules, &|rule| rule.target_namespaces.admits_object(&namespace))
}

/// `tokens` has, for each rule that reaches the copy, the token that it asks for, if any.
fn check_importer(
    case: &Case,
    (namespace, name): (&str, &str),
    tokens: &[Option<&Str>],
    freshness: Freshness,
) -> Result<(), Refusal> {
    let json = if_any(case.get(&IMPORTER, case.namespace(), &case.resource.meta.name, freshness))?;
    let importer = json.as_deref().map(|json| case.parse(&IMPORTER, json)).transpose()?;
    let importer = importer.as_ref().map(|importer| importer.read::<Importer>("spec")).transpose()?;
    let offered = importer.as_ref().and_then(|importer| importer.copy_authorization.shared_secret.as_ref());
    if !tokens.iter().any(|token| token.is_none() || *token == offered) {
        return Err(Refusal::Unauthorized(
            "no SecretImporter of this name holds the rule's token; create one with the same sharedSecret",
        ));
    }
    let Some(importer) = &importer else { return Ok(()) };
    let accepts =
        importer.source_namespaces.admits_source(namespace, case.resource.budget).ok_or(TOO_MUCH)?
            && importer.source_secret.name.as_deref().is_none_or(|wanted| wanted == name);
    if !accepts {
        return Err(Refusal::Unauthorized(
            "the SecretImporter does not accept this source; change its sourceNamespaces or sourceSecret",
        ));
    }
    Ok(())
}
