//! The rule `key-mounted`.

use std::collections::BTreeSet;

use super::limits::{count_globs, report_unread, spend_on_globs};
use crate::contract::custody::CustodyTerms;
use crate::resource::names::is_data_key;
use crate::resource::rbac::Subject;
use crate::resource::workload::{Mount, Workload};
use crate::resource::{Freshness, Lookup, QuotedName, is_subdomain};
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    checks: &[Check::of(Workload::KINDS, check).needing(Needs::Custody)],
    ..Rule::new("key-mounted", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A Pod or a Pod template takes a guarded key, and its ServiceAccount is neither a reader \
        nor trusted.",
    why: "Whoever can run a Pod in a namespace can mount any Secret there. Taking only the \
        `publicFields` is fine. Offline, so is a field that holds only certificates.",
    fix: "Mount only the certificate, with `items`, or add the ServiceAccount to `readers`.",
    example: Example::new(
        "custody: [{name: corporate CA, namespaces: [pki], names: [corp-ca], readers: [ServiceAccount/pki/signer]}]",
        "\
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: pki}
spec:
  containers: [{name: shell, image: busybox, envFrom: [{secretRef: {name: corp-ca}}]}]",
    ),
};

#[expect(clippy::unnecessary_wraps, reason = "a check has this type")]
fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    // Nearly every Pod ends here, with its spec unread.
    if case.contract.custody_in(case.namespace()).next().is_some() {
        match Workload::of(case.resource) {
            Ok(workload) => check_mounts(case, &workload, out),
            Err(fault) => report_unread(out, fault),
        }
    }
    Ok(())
}

fn check_mounts(case: &Case, workload: &Workload, out: &mut Findings) {
    let account = Subject::account(case.namespace(), workload.account());
    let mounts = secret_mounts(workload);
    if mounts.is_empty() || case.contract.trusts(&account) {
        return;
    }
    // Under another account, all that the Pod takes is new to that account.
    let old =
        case.old().and_then(|old| Workload::of(old).ok()).filter(|old| old.account() == workload.account());
    let before = Taken::by(old.as_ref());
    let all_globs = count_globs(case.contract);
    for mount in mounts.iter().filter(|mount| !before.includes(mount)) {
        let custody = case.contract.custody_of(case.namespace(), mount.name);
        let texts = mount.fields.iter().copied().chain([account.as_str()]);
        if !spend_on_globs(case, all_globs, [mount.name])
            || custody.as_ref().is_some_and(|custody| !spend_on_globs(case, custody.size(), texts))
        {
            // Under this rule's name, or padding a Pod would get round a denial.
            return RULE.report(out, mount.path(), "comes after too many Secrets to check; take fewer");
        }
        if let Some(custody) = custody.filter(|custody| !custody.has_reader(&account))
            && let Some(what) = private_part(case, mount, &custody, &before)
        {
            let (secret, key) = (QuotedName(mount.name), Quoted(custody.name().unwrap_or_default()));
            let fix = "take only the certificate, or add the account to readers";
            let message =
                format_args!("gives {what} of {secret} ({key}) to {account}, which is no reader; {fix}");
            let about = || About { subject: Some(account.to_string()), ..About::name(&secret) };
            RULE.report_about(out, mount.path(), &about, &message);
        }
    }
}

fn secret_mounts<'w>(workload: &'w Workload) -> Vec<Mount<'w>> {
    let mut mounts = workload.mounts();
    mounts.retain(|mount| mount.kind == Kind::Secret && is_subdomain(mount.name));
    mounts
}

/// What the mount newly takes that is not public, in words.
fn private_part(case: &Case, mount: &Mount, custody: &CustodyTerms, before: &Taken) -> Option<String> {
    if mount.fields.is_empty() {
        return Some("every field".into());
    }
    let mut taken =
        mount.fields.iter().filter(|field| !custody.is_public(field) && !before.has(mount.name, field));
    let field = taken.find(|field| !holds_only_certificates(case, mount.name, field))?;
    Some(if is_data_key(field) { Quoted(field).to_string() } else { "a field".into() })
}

/// Known only offline, where the Secret is in the input.
fn holds_only_certificates(case: &Case, secret: &str, field: &str) -> bool {
    const SECRET: Lookup = Lookup::of(Kind::Secret);
    if case.cluster.is_none_or(|cluster| cluster.is_live()) {
        return false;
    }
    let Ok(json) = case.get(&SECRET, case.namespace(), secret, Freshness::Cached) else { return false };
    let Ok(stored) = case.parse(&SECRET, &json) else { return false };
    stored.data().is_some_and(|data| {
        let is_pem =
            data.field(field).and_then(|field| data.anchor(field)).is_some_and(|survey| survey.is_ok());
        is_pem && !data.holds_key_in(field) && data.contents().unopened.is_empty()
    })
}

/// Each a Secret and one of its fields, or no field for all of them.
struct Taken<'w>(BTreeSet<(&'w str, Option<&'w str>)>);

impl<'w> Taken<'w> {
    fn by(workload: Option<&'w Workload>) -> Self {
        let mut taken = BTreeSet::new();
        for Mount { name, fields, .. } in workload.map(secret_mounts).unwrap_or_default() {
            if fields.is_empty() {
                taken.insert((name, None));
            }
            taken.extend(fields.into_iter().map(|field| (name, Some(field))));
        }
        Self(taken)
    }

    fn has(&self, secret: &str, field: &str) -> bool {
        self.0.contains(&(secret, Some(field)))
    }

    fn includes(&self, mount: &Mount) -> bool {
        self.0.contains(&(mount.name, None))
            || !mount.fields.is_empty() && mount.fields.iter().all(|field| self.has(mount.name, field))
    }
}
