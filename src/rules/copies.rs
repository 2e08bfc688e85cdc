//! `copy-takeover`, `ca-key-copied` and `copied-everywhere`: Secrets that controllers copy about.

use super::{Case, Findings, Quoted, anchor};
use crate::contract::Standing;
use crate::contract::schema::{CopyMark, OptIn, Role, Rule, Text};
use crate::resource::{Pairs, Secret};

/// Regular expressions that match every namespace, once anchors and parentheses are dropped.
const MATCH_ALL: [&str; 7] = [".", r"\S", r"[\w-]", r"[\s\S]", "[a-z0-9-]", "[-a-z0-9]", r"[a-z0-9\-]"];

pub(super) fn marks<'a>(
    case: &Case<'a>,
    standing: &Standing,
) -> impl Iterator<Item = &'a CopyMark> + use<'a> {
    let (subject, known) = (case.subject(), standing.known());
    case.contract
        .all(subject.namespace, |terms| &terms.copies)
        .filter(move |mark| mark.scope.fits(&subject, known))
}

fn opt_ins<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a OptIn> + use<'a> {
    let subject = case.subject();
    case.contract.all(subject.namespace, |terms| &terms.opt_ins).filter(move |opt_in| {
        let value = subject.annotations.get(&opt_in.annotation);
        value.is_some_and(|value| opt_in.values.as_ref().is_none_or(|values| is_one_of(value, values)))
    })
}

fn is_one_of(value: &str, values: &[Text]) -> bool {
    values.iter().any(|known| known.eq_ignore_ascii_case(value.trim()))
}

fn annotation<'a>(annotations: &'a Pairs, key: &Option<Text>) -> Option<&'a str> {
    annotations.get(key.as_ref()?)
}

fn reaches_everywhere(opt_in: &OptIn, annotations: &Pairs) -> bool {
    let patterns = annotation(annotations, &opt_in.namespaces).unwrap_or_default().trim();
    if patterns.is_empty() {
        return is_one_of(annotation(annotations, &opt_in.selector).unwrap_or_default(), &opt_in.selects_all);
    }
    patterns.split([',', '|']).any(|pattern| {
        let pattern =
            pattern.trim_start_matches([' ', '^', '(', '?', ':']).trim_end_matches([' ', '$', ')', '?']);
        pattern.strip_suffix(['*', '+']).is_some_and(|class| MATCH_ALL.contains(&class))
    })
}

/// A copy mark or an opt-in: which one it is, by address, and the values that give it its reach.
/// A timestamp such as `replicated-at` changes with every renewal, so it is not among them.
pub type Consent<'a> = (*const (), [Option<&'a str>; 2]);

pub fn consents<'a>(case: &Case<'a>, standing: &Standing) -> Vec<Consent<'a>> {
    fn address<T>(item: &T) -> *const () {
        std::ptr::from_ref(item).cast()
    }

    let annotations = case.subject().annotations;
    let marks =
        marks(case, standing).map(|mark| (address(mark), [annotation(annotations, &mark.source), None]));
    let opt_ins = opt_ins(case).map(|opt_in| {
        (address(opt_in), [&opt_in.namespaces, &opt_in.selector].map(|key| annotation(annotations, key)))
    });
    let extractions = anchor::extracted_fields(case, standing)
        .map(|(source, field)| (address(source), [Some(field), None]));
    marks.chain(opt_ins).chain(extractions).collect()
}

pub(super) fn check(case: &Case, secret: &Secret, standing: &Standing, out: &mut Findings) {
    let any_key = || secret.fields.get(secret.contents().keys.first()?.value);
    let ca_key = || {
        secret
            .ca_key(|found| found.is_ca)
            .or_else(|| any_key().filter(|_| standing.known().role == Some(Role::Ca)))
    };
    check_opt_ins(case, "metadata.annotations", || any_key().is_some(), || ca_key().is_some(), out);
    if marks(case, standing).next().is_none() {
        return;
    }
    // A trust anchor with a key is `exposed-key` already.
    if out.wants(&[Rule::CaKeyCopied])
        && !standing.is_anchor()
        && let Some(field) = ca_key()
    {
        out.add(
            Rule::CaKeyCopied,
            field,
            "a CA's key arrives as a copy; copy a Secret that holds only the CA certificate",
        );
    }
    if out.wants(&[Rule::CopyTakeover]) {
        check_takeover(case, standing, out);
    }
}

pub(super) fn check_opt_ins(
    case: &Case,
    path: &str,
    has_key: impl Fn() -> bool,
    has_ca_key: impl Fn() -> bool,
    out: &mut Findings,
) {
    if !out.wants(&[Rule::CaKeyCopied, Rule::CopiedEverywhere]) {
        return;
    }
    for opt_in in opt_ins(case).filter(|_| has_key()) {
        let field = format_args!("{path}.{}", Quoted(&opt_in.annotation));
        if has_ca_key() {
            out.add(
                Rule::CaKeyCopied,
                field,
                "replicates a CA's key; replicate a Secret that holds only the CA certificate",
            );
        }
        if reaches_everywhere(opt_in, case.subject().annotations) {
            out.add(
                Rule::CopiedEverywhere,
                field,
                "lets every namespace have this private key; name the namespaces that need it",
            );
        }
    }
}

fn check_takeover(case: &Case, standing: &Standing, out: &mut Findings) {
    let Some(old) = case.old().map(|old| case.created(old)) else { return };
    let had: Vec<_> = marks(&old, &old.standing()).collect();
    for mark in marks(case, standing) {
        let [before, after] = [&old, case].map(|case| {
            annotation(case.subject().annotations, &mark.source).filter(|source| !source.is_empty())
        });
        if mark.never_adopts && !had.iter().any(|known| std::ptr::eq(*known, mark)) {
            let message = "turns a Secret that someone else wrote into a managed copy; delete or rename that Secret first";
            out.add(Rule::CopyTakeover, "metadata", message);
        } else if let Some(key) =
            mark.source.as_ref().filter(|_| mark.first_source_wins && before.is_some() && before != after)
        {
            let message = "gives a copy another source, but the first source wins; delete the copy first, or choose another target name";
            out.add(Rule::CopyTakeover, format_args!("metadata.annotations.{}", Quoted(key)), message);
        }
    }
}
