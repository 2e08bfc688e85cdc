use crate::prelude::*;

const PUBLIC: &str = "ClusterIssuer/letsencrypt-prod";

#[test]
fn a_certificate_is_judged_as_its_secret() {
    let local = |name, spec| certificate(name, "Issuer/local", spec);
    let public = |spec| certificate("web", PUBLIC, spec);
    let corporate = |name: &str| certificate("web", "ClusterIssuer/corp", &format!("dnsNames: ['{name}']"));
    table! {
        "its template exposes": local("a", "{}").set(&["spec", "secretTemplate", "labels", TENANT], "true") => "deny exposed-key";
        "its own labels do not": local("a", "{}").exposed() => "admit";
        "a granted name": local("redis-a-auth", "{}") => "deny exposed-key";
        "the reserved name": local("a.tenant-ca", "{}") => "deny exposed-key";
        "an operator's Secret": local("postgres-a-ca", "isCA: true") => "deny wrong-minter";
        "cert-manager's CA": local("nats-a-ca", "isCA: true") => "admit";
        "a CA that is none": local("nats-a-ca", "{}") => "deny wrong-role";
        "a leaf that is a CA": local("nats-a-tls", "isCA: true") => "deny wrong-role";
        "edge, a custom domain": public("dnsNames: [shop.example.com, a.b.svc.example.com]") => "admit";
        "edge, a CA": public("isCA: true") => "deny wrong-role wrong-tier";
        "edge, a single label": public("commonName: db") => "deny wrong-tier";
        "edge, .local": public("dnsNames: [DB.Cozy.LOCAL.]") => "deny wrong-tier";
        "edge, an engine's Secret": certificate("nats-a-tls", PUBLIC, "{}") => "deny wrong-tier";
        "its own service": corporate("db.tenant-acme.svc.cozy.local") => "admit";
        "another tenant's service": corporate("db.tenant-other.svc") => "deny certificate-limit";
        "every tenant's service": corporate("*.svc.cozy.local") => "deny certificate-limit";
        "another's, from its own Issuer": local("web", "dnsNames: [db.tenant-other.svc]") => "admit";
        "a duration in days": local("a", "duration: 90d") => "deny malformed";
        "names that are no list": local("a", "dnsNames: a") => "deny malformed";
    }
}

#[test]
fn a_certificate_that_its_entry_would_refuse_is_refused_first() {
    let settings = "engines: [{name: e, secrets: [{role: leaf, match: {names: [a]}, usages: [server auth], maxDuration: 2160h}]}]";
    let asked = |spec| create(certificate("a", "Issuer/local", spec)).under(settings);
    table! {
        "defaults": asked("{}") => "admit";
        "client auth alone": asked("usages: [signing, client auth]") => "deny wrong-usage";
        "a year": asked("duration: 8760h") => "deny wrong-lifetime";
    }
}

#[test]
fn each_limit_admits_one_and_names_the_field_of_another() {
    let upn = "otherNames: [{oid: 1.2.3, values: ['*@a.org']}]";
    for (allow, within, beyond, field) in [
        (
            "dnsNames: ['*.{namespace}.svc']",
            "dnsNames: [DB.tenant-acme.svc]",
            "dnsNames: [a.tenant-acme.svc, a.b.tenant-acme.svc]",
            "dnsNames[1]",
        ),
        ("dnsNames: ['**.org', '!admin.org']", "dnsNames: [a.b.org]", "dnsNames: [admin.org]", "dnsNames[0]"),
        ("dnsNames: [a.org]", "commonName: a.org", "commonName: b.org", "commonName"),
        (
            "dnsNames: [a.org]",
            "literalSubject: 'CN=a.org,O=x'",
            "literalSubject: 'CN=a.org,O=x+cn=b.org'",
            "literalSubject",
        ),
        ("dnsNames: [a.org], commonName: [My *]", "commonName: My app", "commonName: a.org", "commonName"),
        ("dnsNames: ['**']", "dnsNames: [a]", "emailAddresses: [a@a.org]", "emailAddresses[0]"),
        (
            "uris: ['spiffe://a/ns/{namespace}/*']",
            "uris: ['spiffe://a/ns/tenant-acme/sa/b']",
            "uris: ['spiffe://a/ns/b/sa/b']",
            "uris[0]",
        ),
        (
            "ipAddresses: [192.0.2.0/24]",
            "ipAddresses: [192.0.2.255]",
            "ipAddresses: [192.0.3.0]",
            "ipAddresses[0]",
        ),
        (
            "ipAddresses: ['::/0']",
            "ipAddresses: ['2001:db8::1']",
            "ipAddresses: [192.0.2.1]",
            "ipAddresses[0]",
        ),
        (
            upn,
            "otherNames: [{oid: 1.2.3, utf8Value: x@a.org}]",
            "otherNames: [{oid: 1.2.4, utf8Value: x@a.org}]",
            "otherNames[0]",
        ),
        (
            "subject: {organizations: [A]}",
            "subject: {organizations: [A], countries: [X]}",
            "subject: {organizations: [B]}",
            "subject.organizations[0]",
        ),
        ("subject: {organizations: [A]}", "literalSubject: O=A", "literalSubject: O=B", "literalSubject"),
        ("subject: {otherAttributes: []}", "literalSubject: O=A", "literalSubject: UID=1", "literalSubject"),
        ("required: [dnsNames]", "dnsNames: [a]", "commonName: a", "dnsNames"),
        ("usages: [signing, server auth]", "usages: [digital signature]", "commonName: a", "usages"),
        ("isCA: false", "isCA: false", "isCA: true", "isCA"),
        ("maxDuration: 2160h", "commonName: a", "duration: 2160h1s", "duration"),
        ("minDuration: 2161h", "duration: 2161h", "commonName: a", "duration"),
        (
            "keys: [{algorithm: RSA, minSize: 3072}]",
            "privateKey: {size: 3072}",
            "commonName: a",
            "privateKey",
        ),
        (
            "keys: [{algorithm: ECDSA, maxSize: 256}]",
            "privateKey: {algorithm: ECDSA}",
            "privateKey: {algorithm: ECDSA, size: 384}",
            "privateKey",
        ),
    ] {
        let asked = |spec| {
            create(certificate("a", "Issuer/local", spec))
                .under(&format!("certificates: [{{allow: {{{allow}}}}}]"))
        };
        assert_eq!(asked(within).says(), "", "{allow}");
        let said = asked(beyond).says();
        assert!(said.starts_with(&format!("[certificate-limit] spec.{field}: ")), "{allow}: {said}");
    }
}

#[test]
fn an_issuer_is_its_kind_name_and_group() {
    let asked = |object| create(object).under("certificates: [{allow: {issuers: [Issuer/*]}}]");
    table! {
        "the default kind": asked(certificate("a", "/local", "{}")) => "admit";
        "another kind": asked(certificate("a", "ClusterIssuer/local", "{}")) => "deny certificate-limit";
        "another group": asked(certificate("a", "Issuer/local", "{}").with("/spec/issuerRef/group", "example.org")) => "deny certificate-limit";
    }
}
