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

#[test]
fn no_spelling_gets_round_a_limit() {
    let asking = |allow: &str, spec: &str| {
        create(certificate("a", "Issuer/a", spec)).under(&format!("certificates: [{{allow: {{{allow}}}}}]"))
    };
    let but_admin = "dnsNames: ['**.a.org', '!admin.a.org']";
    table! {
        "a wildcard over an exclusion": asking(but_admin, "dnsNames: ['*.A.org.']") => "deny certificate-limit";
        "the same as a common name": asking("commonName: ['*', '!admin.a.org']", "commonName: '*.a.org'") => "deny certificate-limit";
        "a wildcard beside an exclusion": asking(but_admin, "dnsNames: ['*.b.a.org']") => "admit";
        "no wildcards": asking("wildcards: false", "commonName: '*.a.org'") => "deny certificate-limit";
        "no wildcards, and none": asking("wildcards: false", "dnsNames: [a.org]") => "admit";
        "a padded identifier": asking("subject: {organizations: [a]}", "literalSubject: 2.5.4.010=b") => "deny certificate-limit";
        "a padded other name": asking("otherNames: [{oid: 1.2.3, values: [a]}]", "otherNames: [{oid: 1.02.3, utf8Value: a}]") => "admit";
        "IPv4 within IPv6": asking("ipAddresses: ['::/0']", "ipAddresses: ['::ffff:10.0.0.1']") => "deny certificate-limit";
        "an IPv4 network within IPv6": asking("ipAddresses: ['::ffff:10.0.0.0/120']", "ipAddresses: [10.0.0.1]") => "admit";
    }
}

#[test]
fn internal_names_are_known_under_any_domain() {
    let from = |issuer, name: &str| certificate("web", issuer, &format!("dnsNames: ['{name}']"));
    let corp = "ClusterIssuer/corp";
    table! {
        "a cluster domain under .internal": from(corp, "db.bank.svc.k8s.internal") => "deny certificate-limit";
        "a cluster domain of one label": from(corp, "db.bank.svc.prod") => "deny certificate-limit";
        "a tenant's service under a public domain": from(corp, "db.tenant-bank.svc.k8s.example.org") => "deny certificate-limit";
        "the API server under a public domain": from(corp, "kubernetes.default.svc.k8s.example.org") => "deny certificate-limit";
        "a public name that only looks like one": from(corp, "a.b.svc.example.org") => "admit";
        "edge, .lan": from(PUBLIC, "nas.lan") => "deny wrong-tier";
        "edge, .home.arpa": from(PUBLIC, "nas.home.arpa") => "deny wrong-tier";
        "edge, a private address": certificate("web", PUBLIC, "ipAddresses: [10.0.0.1]") => "deny wrong-tier";
    }
}

#[test]
fn a_certificate_must_be_able_to_settle() {
    let asking = |terms: &str, spec: &str| {
        create(certificate("a", "Issuer/a", spec))
            .under(&format!("engines: [{{name: e, secrets: [{{match: {{names: [a]}}, {terms}}}]}}]"))
    };
    let (once, store) = ("role: ca, createOnce: true", "role: leaf, requires: [truststore.jks, key.der]");
    let both = "{keystores: {jks: {create: true}}, additionalOutputFormats: [{type: DER}]}";
    table! {
        "always due": asking("role: leaf", "renewBefore: 2159h") => "warn renewal-loop";
        "always due, by share": asking("role: leaf", "renewBeforePercentage: 100") => "warn renewal-loop";
        "a short life": asking("role: leaf", "{duration: 1h, renewBefore: 50m}") => "admit";
        "a new key each time": asking(once, "isCA: true") => "warn renewal-loop";
        "the same key": asking(once, "{isCA: true, privateKey: {rotationPolicy: Never}}") => "admit";
        "the required fields": asking(store, both) => "admit";
        "a store that is not created": asking(store, &both.replace("true", "false")) => "warn renewal-loop";
        "exposed by a store's field": create(certificate("a", "Issuer/a", both)).under("exposed: [{dataKeys: [keystore.jks]}]") => "deny exposed-key";
    }
}

#[test]
fn a_name_is_not_hidden_by_its_spelling_or_its_domain() {
    let asked = |allow: &str, spec: &str| {
        create(certificate("web", "Issuer/local", spec))
            .under(&format!("{{presets: [], certificates: [{{allow: {allow}}}]}}"))
    };
    let (not_admin, own) =
        ("{commonName: ['*', '!admin.example.org']}", "{serviceNamespaces: ['{namespace}']}");
    table! {
        "in capitals": asked(not_admin, "commonName: ADMIN.example.org") => "deny certificate-limit";
        "with a final dot": asked(not_admin, "commonName: admin.example.org.") => "deny certificate-limit";
        "another common name": asked(not_admin, "commonName: Shop Admin") => "admit";
        "a limit for all namespaces": asked(own, "dnsNames: [db.bank.svc.k8s.example.org]") => "deny certificate-limit";
        "a public name with no Service in it": asked(own, "dnsNames: [www.svc.example.org]") => "admit";
    }
}
