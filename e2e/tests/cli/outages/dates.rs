//! `expired`, `expiring`, `outlives-issuer` and `unsafe-rotation`.

use pki_contract_e2e::objects::secret;

use super::*;

fn lasting(start: i64, end: i64) -> Identity {
    Spec::leaf("web").days(start, end).signed_by(&CA)
}

fn root_until(end: i64) -> Identity {
    Spec::ca("root").days(-400, end).self_signed()
}

/// As a finding writes the day that is so many from now.
fn day(days: i64) -> String {
    let mut day = root_until(days).expires;
    day.insert(6, '-');
    day.insert(4, '-');
    day
}

#[test]
fn a_bundle_expires_when_all_of_it_has() {
    let gone = root_until(-2);
    assert_eq!(found(&[config_map("trust", &[&gone])]), ["expired ConfigMap/trust"]);
    assert_eq!(found(&[config_map("trust", &[&gone, &CA])]), NONE);
    assert_eq!(found(&[config_map("trust", &[&CA]).set(&["data", "old-ca.crt"], &*gone.crt)]), NONE);
    let served = with(&gate(), [tls("tls", &leaf(GATE, &gone)), webhook(&gone.crt, "{}")]);
    assert_eq!(found(&served), ["expired ValidatingWebhookConfiguration/gate"]);
}

#[test]
fn a_kubeconfig_expires_with_its_client_certificate() {
    let kubeconfig = |user: Identity| {
        let [ca, crt, key] = [&CA.crt, &user.crt, &user.key].map(b64);
        let text = format!(
            "certificate-authority-data: {ca}\nclient-certificate-data: {crt}\nclient-key-data: {key}\n"
        );
        found(&[secret("admin", &[("value", &text)])])
    };
    assert_eq!(kubeconfig(lasting(-365, -1)), ["expired Secret/admin"]);
    assert_eq!(kubeconfig(lasting(-355, 10)), ["expiring Secret/admin"]);
    assert_eq!(kubeconfig(lasting(-1, 364)), NONE);
}

#[test]
fn expired_copies_are_one_finding_that_names_their_source() {
    let gone = root_until(-2);
    let copies = ["a", "b", "c"].map(|namespace| bundle_copy(namespace, &[&gone]));
    let message = only_finding(&copies)["message"].to_string();
    assert!(message.contains("one of 3 copies, so renew Bundle roots"), "{message}");
    let source = [bundle("[{configMap: {name: source, key: ca.crt}}]"), config_map("source", &[&gone])];
    assert_eq!(found(&with(&copies, source)), ["expired ConfigMap/source"]);
}

#[test]
fn a_certificate_that_nothing_renews_is_expiring_in_its_last_month() {
    let finding = only_finding(&[tls("web", &lasting(-350, 9))]);
    assert_eq!([&finding["rule"], &finding["date"]], ["expiring", &day(9)]);
    assert_eq!(found(&[tls("web", &lasting(-350, 31))]), NONE);

    let owned = |kind: &str, end| {
        found(&[tls("web", &lasting(-80, end))
            .with("/metadata/ownerReferences", json!([{"kind": kind, "name": "a"}]))])
    };
    assert_eq!(owned("Cluster", 9), NONE);
    assert_eq!([owned("Cluster", 1), owned("SealedSecret", 9)], [["expiring Secret/web"]; 2]);
    let renewers = "{presets: [], renewers: [{name: vault, match: {names: [web]}}]}";
    assert_eq!(lines(&answer(&[tls("web", &lasting(-80, 9))], renewers, "")), NONE);
}

#[test]
fn a_root_that_ends_is_reported_once_wherever_it_lies() {
    let soon = root_until(1);
    let issuing = Spec::ca("issuing").signed_by(&soon);
    let chain = tls("ca", &issuing).field("tls.crt", format!("{}{}", issuing.crt, soon.crt));
    assert_eq!(found(&[chain.clone(), config_map("trust", &[&soon, &CA])]), ["expiring Secret/ca"]);
    assert_eq!(found(&[chain, config_map("trust", &[&soon])]), ["expiring ConfigMap/trust"]);
    assert_eq!(found(&[config_map("trust", &[&soon, &CA])]), NONE);
}

#[test]
fn cert_manager_is_overdue_by_the_certificates_own_terms() {
    for (terms, end, is_due) in [
        ("{}", 31, false),
        ("{}", 20, true),
        ("renewBefore: 240h", 20, false),
        ("renewBefore: 240h", 5, true),
        ("renewBeforePercentage: 10", 20, false),
        ("{renewBefore: 240h, renewal: {policy: Disabled}}", 20, true),
    ] {
        let asking = order("web", "Issuer/local", terms).with("/spec/dnsNames", json!(["web.example.org"]));
        let found = found(&[asking, written("web", &lasting(end - 90, end), &CA)]);
        assert_eq!(found, Vec::from_iter(is_due.then_some("expiring Secret/web")), "{terms} {end}");
    }
}

#[test]
fn a_secret_whose_certificate_is_gone_counts_while_it_is_used() {
    let left = [written("web", &lasting(-80, 9), &CA)];
    assert_eq!(found_in_whole(&left), NONE);
    assert_eq!(found_in_whole(&with(&left, [mounting("app", "web")])), ["expiring Secret/web"]);
}

#[test]
fn a_ca_must_last_until_its_certificates_are_renewed() {
    let below = |root: &Identity| ["a", "b"].map(|name| issued(name, &leaf(name, root), root)).concat();
    let finding = only_finding(&with(&local(&root_until(45)), below(&root_until(45))));
    assert_eq!([&finding["rule"], &finding["name"], &finding["date"]], ["outlives-issuer", "ca", &day(45)]);
    // They are renewed in 59 days.
    assert_eq!(found(&with(&local(&root_until(60)), below(&root_until(60)))), NONE);
    // The CA has been renewed, and they still hand out its former certificate.
    let expected = ["outlives-issuer Certificate/a", "outlives-issuer Certificate/b"];
    assert_eq!(found(&with(&local(&root_until(900)), below(&root_until(45)))), expected);
}

fn managed_root(terms: &str) -> Vec<Value> {
    let asking = order("ca", "Issuer/self", terms).with("/spec/isCA", true).with("/spec/commonName", "root");
    vec![issuer("self", "selfSigned: {}"), issuer("local", "ca: {secretName: ca}"), asking]
}

#[test]
fn a_root_that_several_rely_on_must_keep_its_key() {
    let leaves = ["a", "b"].map(|name| order(name, "Issuer/local", "dnsNames: [a.example.org]"));
    let year = Spec::ca("root").days(-10, 350).self_signed();
    let issued = with(&with(&managed_root("duration: 8640h"), leaves.clone()), [tls("ca", &year)]);
    let finding = only_finding(&issued);
    assert_eq!([&finding["rule"], &finding["name"], &finding["date"]], ["unsafe-rotation", "ca", &day(230)]);

    assert_eq!(found(&with(&managed_root("{}"), leaves.clone())), ["unsafe-rotation Certificate/ca"]);
    for terms in [
        "privateKey: {rotationPolicy: Never}",
        "duration: 87600h",
        "duration: ${LIFE}",
        "renewal: {policy: Disabled}",
    ] {
        assert_eq!(found(&with(&managed_root(terms), leaves.clone())), NONE, "{terms}");
    }
    assert_eq!(found(&with(&managed_root("{}"), leaves.into_iter().take(1))), NONE);
}

#[test]
fn a_bundle_must_not_have_a_changing_root_from_its_live_secret_alone() {
    let year = Spec::ca("root").days(-10, 350).self_signed();
    let objects = with(&managed_root("{}"), [tls("ca", &year), config_map("previous", &[&year])]);
    let live = "{secret: {name: ca, key: tls.crt}}";
    assert_eq!(found(&with(&objects, [bundle(&format!("[{live}]"))])), ["unsafe-rotation Certificate/ca"]);
    assert_eq!(
        found(&with(
            &objects,
            [bundle(&format!("[{live}, {{configMap: {{name: previous, key: ca.crt}}}}]"))]
        )),
        NONE
    );
}

#[test]
fn cert_managers_own_renewal_time_comes_first() {
    let stated = format!("{}T00:00:00Z", day(77));
    let mut objects = with(
        &managed_root("{}"),
        [tls("ca", &root_until(350)), bundle("[{secret: {name: ca, key: tls.crt}}]")],
    );
    objects[2]["status"] = json!({"renewalTime": stated});
    assert_eq!(only_finding(&objects)["date"], day(77));
}

#[test]
fn a_short_life_is_no_alarm_until_it_is_nearly_over() {
    let hours = |start: i64, end: i64| {
        Spec { validity: (start * 3600, end * 3600), ..Spec::leaf("web") }.signed_by(&CA)
    };
    assert_eq!(found(&[tls("web", &hours(-12, 12))]), NONE);
    assert_eq!(found(&[tls("web", &hours(-23, 1))]), ["expiring Secret/web"]);

    let week = Spec::ca("week").days(-1, 6).self_signed();
    let served = Spec::leaf("web").days(-1, 6).signed_by(&week);
    let objects = [tls("web", &served).field("ca.crt", &week.crt), webhook(&week.crt, "{}")];
    assert_eq!(
        lines(&answer(&objects, "{presets: [], renewers: [{name: own, match: {names: [web]}}]}", "")),
        NONE
    );
}
