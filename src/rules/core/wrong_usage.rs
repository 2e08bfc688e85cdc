//! The rule `wrong-usage`.

use crate::contract::schema::Usage;
use crate::rules::prelude::*;

pub static RULE: Rule = Rule {
    default: Action::Deny,
    softens: Softens::WhenAlreadyBroken,
    checks: &[Check::secret(check_secret).only_for(Writes::Listed), Check::certificate(check_certificate)],
    ..Rule::new("wrong-usage", DOCS)
};

const DOCS: Docs = Docs {
    meaning: "A leaf lacks one of the entry's usages.",
    why: "The peer will refuse it. A certificate with no extended key usage at all allows every \
        usage.",
    fix: "Issue it with the usage.",
    example: Example::new(
        "\
engines:
  - name: db
    secrets: [{match: {names: [db-tls]}, role: leaf, usages: [code signing]}]",
        "\
apiVersion: v1
kind: Secret
metadata: {name: db-tls, namespace: shop}
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

/// cert-manager's usages that do not go into the extended key usage.
const KEY_USAGES: [&str; 10] = [
    "signing",
    "digital signature",
    "content commitment",
    "key encipherment",
    "key agreement",
    "data encipherment",
    "cert sign",
    "crl sign",
    "encipher only",
    "decipher only",
];

fn required<'c>(case: &'c Case) -> &'c [Usage] {
    let leaf = case.entry().filter(|entry| entry.role == EntryRole::Leaf);
    leaf.and_then(|entry| entry.usages.as_deref()).unwrap_or_default()
}

fn report(out: &mut Findings, field: impl Into<FieldPath>, usage: Usage) {
    let message =
        format_args!("lacks the usage \"{usage}\", which the entry requires; issue it with that usage");
    RULE.report_item(out, field.into(), &usage, &message);
}

fn check_secret(case: &Case, data: &Data, out: &mut Findings) {
    if required(case).is_empty() {
        return;
    }
    for own in case.certificates_under_terms(data) {
        for usage in required(case).iter().filter(|usage| !own.certificate.allows(purpose(**usage))) {
            report(out, own.field, *usage);
        }
    }
}

fn check_certificate(case: &Case, spec: &CertificateSpec, out: &mut Findings) {
    let extended = || spec.usages.iter().map(|usage| &**usage).filter(|usage| !KEY_USAGES.contains(usage));
    for &wanted in required(case) {
        let grants = |usage| {
            usage == wanted.word() || usage == "any" || (usage, wanted) == ("s/mime", Usage::EmailProtection)
        };
        if extended().next().is_some() && !extended().any(grants) {
            report(out, "spec.usages", wanted);
        }
    }
}

/// The last number of the usage's id-kp identifier.
fn purpose(usage: Usage) -> u8 {
    match usage {
        Usage::ServerAuth => 1,
        Usage::ClientAuth => 2,
        Usage::CodeSigning => 3,
        Usage::EmailProtection => 4,
        Usage::Timestamping => 8,
        Usage::OcspSigning => 9,
    }
}
