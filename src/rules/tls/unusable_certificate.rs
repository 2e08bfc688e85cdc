//! The rule `unusable-certificate`.

use crate::rules::prelude::*;

pub static RULE: Rule = Rule::new("unusable-certificate", DOCS);

const DOCS: Docs = Docs {
    meaning: "Go loads the Secret, but common clients cannot use it.",
    why: "The server starts, and then clients refuse it. The causes are a `server auth` leaf with \
        no subject alternative name, an empty issuer name, a damaged block after the leaf, and \
        only one of `tls.crt` and `tls.key` being filled.",
    fix: "The message names the cause. Issue or copy the certificate again.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: \"\"}",
    ),
};
