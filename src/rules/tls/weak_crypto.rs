//! The rule `weak-crypto`.

use super::fields;
use crate::material::load::Survey;
use crate::resource::Field;
use crate::rules::prelude::*;

pub static RULE: Rule =
    Rule { checks: &[Check::secret(check).only_for(Writes::ListedOrTls)], ..Rule::new("weak-crypto", DOCS) };

const DOCS: Docs = Docs {
    meaning: "RSA under 2048 bits, or an MD5 or SHA-1 signature.",
    why: "Current clients refuse these. A self-issued certificate's signature does not count, \
        since nobody verifies it.",
    fix: "Issue it again with a larger key or SHA-256.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <RSA-1024 certificate>, tls.key: <RSA-1024 key>}",
    ),
};

const SMALLEST_RSA: usize = 2048;

fn check(case: &Case, data: &Data, out: &mut Findings) {
    for (field, survey) in fields::anchors(case, data) {
        if let Ok(survey) = survey {
            check_certificates(field, survey, out);
        }
    }
    for pair in fields::pairs(case, data) {
        if let Some((field, Ok(chain))) = pair.chain {
            let mut survey = Survey::default();
            chain.all.iter().for_each(|certificate| survey.add(certificate));
            check_certificates(field, &survey, out);
        } else if let Some((field, Ok(key))) = pair.key {
            check_size(field, key.rsa_bits(), out);
        }
    }
}

fn check_certificates(field: &Field, survey: &Survey, out: &mut Findings) {
    check_size(field, survey.smallest_rsa, out);
    if survey.has_weak_signature {
        RULE.report(out, field, "a certificate is signed with MD5 or SHA-1; have it signed with SHA-256");
    }
}

fn check_size(field: &Field, rsa_bits: Option<usize>, out: &mut Findings) {
    if let Some(bits) = rsa_bits.filter(|bits| *bits < SMALLEST_RSA) {
        RULE.report(out, field, format_args!("an RSA key has only {bits} bits; use 2048 or more, or ECDSA"));
    }
}
