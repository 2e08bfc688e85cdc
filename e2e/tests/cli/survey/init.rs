//! `init`.

use pki_contract_e2e::objects::{certificate, deployment, role_binding, role_with, secret};
use pki_contract_e2e::pki::{LEAF, b64};

use super::*;

fn settings(objects: &[Value]) -> Value {
    yaml(&run("init", objects))
}

#[test]
fn the_example_cluster_shows_its_five_mistakes() {
    let cluster = include_bytes!("../../../../examples/cluster.yaml");
    let contract = cli("init -", &[], cluster).ok();
    assert!(!contract.contains("PRIVATE KEY"));
    let result = cli("check -o json -s s -", &[("s", contract.as_bytes())], cluster);
    let findings = crate::findings(&result);
    let mut lines: Vec<_> =
        findings.iter().map(|each| format!("{} {}", each["rule"], each["name"]).replace('"', "")).collect();
    lines.sort();
    let expected = [
        "certificate-limit preview",
        "inline-key nginx",
        "key-mismatch admin-tls",
        "key-reach contractors",
        "key-reach support",
        "name-claimed api",
        "name-claimed preview",
    ];
    assert_eq!(lines, expected);
}

/// `rule name` for each finding, under the contract that `init` writes for `before`.
fn found_later(before: &[Value], added: &[Value]) -> Vec<String> {
    let mut lines = check(&before.iter().chain(added).collect::<Vec<_>>(), &run("init", before));
    lines.sort();
    lines
}

fn mounting(name: &str, account: &str, source: &str) -> Value {
    let spec = format!("{{serviceAccountName: {account}, volumes: [{{name: v, secret: {source}}}]}}");
    deployment(name, &spec).within("cert-manager")
}

#[test]
fn it_trusts_known_controllers_and_blesses_nobody_else() {
    let objects = [
        vec![tls("a-copy", &CA).within("a-team")],
        corp(),
        reads_secrets("ingress", "ServiceAccount/ingress-nginx/edge-ingress-nginx"),
        reads_secrets("issuing", "ServiceAccount/cert-manager/cert-manager"),
        reads_secrets("blog", "ServiceAccount/blog/default"),
        reads_secrets("beside", "ServiceAccount/cert-manager/default"),
        reads_secrets("namesake", "ServiceAccount/a-team/traefik"),
        reads_secrets("no-platform", "ServiceAccount/cozy-team/flux"),
        reads_secrets("glob", "ServiceAccount/traefik/*traefik"),
        reads_secrets("support", "Group/help\ntrusted: [Group/all]"),
        vec![
            role_binding("one-key", "ClusterRole/edit", &["ServiceAccount/velero/velero"])
                .within("cert-manager"),
        ],
    ]
    .concat();
    let text = run("init", &objects);
    let written = yaml(&text);
    let trusted =
        ["ServiceAccount/cert-manager/cert-manager", "ServiceAccount/ingress-nginx/edge-ingress-nginx"];
    assert_eq!(written["trusted"], json!(trusted));
    assert_eq!(written["custody"][0]["namespaces"], json!(["cert-manager"]));
    for line in [
        "  # ingress-nginx\n  - ServiceAccount/ingress-nginx/edge-ingress-nginx  # Faces the network. Set controller.",
        "#  - ServiceAccount/blog/default  # by `read`, ClusterRoleBinding/blog\n",
        "ClusterRoleBinding/namesake; named as in Traefik",
        "#  - ServiceAccount/velero/velero  # by `",
        "Group/help",
    ] {
        assert!(text.contains(line), "{line}: {text}");
    }
    let reaching = ["beside", "blog", "glob", "namesake", "no-platform", "one-key", "support"];
    let mut expected = vec!["key-away a-copy".to_owned()];
    expected.extend(reaching.map(|name| format!("key-reach {name}")));
    assert_eq!(found_later(&objects, &[]), expected);

    let mut mixed = objects;
    mixed.extend([tls("b-copy", &CA).within("b-team"), cluster_issuer("also", "ca: {secretName: corp-ca}")]);
    let forwards = run("init", &mixed);
    mixed.reverse();
    assert_eq!(run("init", &mixed), forwards);
}

#[test]
fn its_commented_line_turns_the_rules_about_losses_to_deny() {
    let written = yaml(&run("init", &corp()).replace("# rules:", "rules:"));
    assert_eq!(
        written["rules"],
        json!({"ca-lost": "deny", "trust-dropped": "deny", "lossy-renewal": "deny"})
    );
}

#[test]
fn readers_are_those_who_have_the_key_today() {
    let mut today = corp();
    today.extend([
        role_binding("backup", "ClusterRole/edit", &["ServiceAccount/cert-manager/backup"])
            .within("cert-manager"),
        mounting("signer", "signer", "{secretName: corp-ca}"),
        mounting("viewer", "viewer", "{secretName: corp-ca, items: [{key: tls.crt, path: a}]}"),
    ]);
    let readers = ["ServiceAccount/cert-manager/backup", "ServiceAccount/cert-manager/signer"];
    assert_eq!(settings(&today)["custody"][0]["readers"], json!(readers));
    assert_eq!(
        found_later(&today, &[mounting("debug", "viewer", "{secretName: corp-ca}")]),
        ["key-mounted debug"]
    );
    // Without bindings nobody can tell who reads it.
    assert_eq!(settings(&corp())["custody"][0].get("readers"), None);
}

#[test]
fn a_presets_readers_are_not_widened() {
    let leaf = tls("web", &LEAF).within("shop");
    for namespace in ["linkerd", "mesh"] {
        let mut objects = reads_secrets("admins", "Group/system:masters");
        objects.extend([leaf.clone(), tls("linkerd-identity-issuer", &CA).within(namespace)]);
        for account in ["linkerd-identity", "debug"] {
            objects
                .push(mounting(account, account, "{secretName: linkerd-identity-issuer}").within(namespace));
        }
        assert_eq!(found_later(&objects, &[]), ["key-mounted debug"], "{namespace}");
    }
}

#[test]
fn a_ca_is_shared_with_the_api_server_or_by_a_grant() {
    let guarded = |added: &[Value]| {
        settings(&[&[tls("own-ca", &CA).within("shop")], added].concat())["custody"][0]["names"]
            == json!(["own-ca"])
    };
    let client = json!({"caBundle": b64(&CA.crt)});
    let webhook = object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "a");
    assert!(guarded(&[webhook.within("").with("/webhooks", json!([{"clientConfig": client}]))]));
    assert!(guarded(&[object("apiregistration.k8s.io/v1", "APIService", "a")
        .within("")
        .with("/spec", client)]));
    let grant = |account| {
        let rules = "[{apiGroups: [''], resources: [secrets], resourceNames: [own-ca], verbs: [get]}]";
        [role_with("a", rules).within("shop"), role_binding("a", "Role/a", &[account]).within("shop")]
    };
    assert!(guarded(&grant("ServiceAccount/blog/app")));
    assert!(!guarded(&grant("ServiceAccount/shop/app")));
    assert!(!guarded(&[config_map("trust", "ca.crt", &CA.crt).within("blog")]));
}

#[test]
fn only_an_add_on_at_home_may_ask_for_its_ca() {
    let ask = |secret: &str, namespace: &str| {
        certificate(secret, "ClusterIssuer/corp", "isCA: true")
            .with("/metadata/name", "ask")
            .within(namespace)
    };
    let mut cluster = corp();
    cluster.push(tls("linkerd-identity-issuer", &database(1).0).within("linkerd"));
    let is_refused = |request| found_later(&cluster, &[request]).contains(&"certificate-limit ask".into());
    assert!(!is_refused(ask("linkerd-identity-issuer", "linkerd")));
    assert!(is_refused(ask("linkerd-identity-issuer", "shop")));
    assert!(is_refused(ask("another", "linkerd")));
}

#[test]
fn a_public_acme_issuer_is_an_edge_and_a_private_one_is_not() {
    let acme =
        |name, server| cluster_issuer(name, &format!("acme: {{server: 'https://{server}/directory'}}"));
    let own = |namespace, server| acme("own", server).with("/kind", "Issuer").within(namespace);
    let issuers = [
        acme("public", "acme-v02.api.letsencrypt.org"),
        acme("step", "ca.corp.internal"),
        acme("mimic", "api.letsencrypt.org.example.org"),
        own("shop", "acme.zerossl.com"),
        own("blog", "ca.corp.internal"),
    ];
    for (issuer, namespace, is_edge) in [
        ("ClusterIssuer/public", "shop", true),
        ("ClusterIssuer/step", "shop", false),
        ("ClusterIssuer/mimic", "shop", false),
        ("Issuer/own", "shop", true),
        ("Issuer/own", "blog", false),
    ] {
        let request = certificate("db", issuer, "dnsNames: [db.shop.svc]").within(namespace);
        let findings = found_later(&issuers, &[request]);
        assert_eq!(
            findings.iter().any(|line| line.starts_with("wrong-tier")),
            is_edge,
            "{issuer} {namespace}"
        );
    }
}

#[test]
fn it_reads_cert_managers_flags_as_cert_manager_does() {
    let arguments = "[--cluster-resource-namespace=$(POD_NAMESPACE), --cluster-resource-namespace, pki]";
    let spec = format!(
        "{{serviceAccountName: cm, containers: [{{name: cert-manager-controller, args: {arguments}}}]}}"
    );
    let written =
        settings(&[deployment("cm", &spec).within("infra"), cluster_issuer("corp", "ca: {secretName: a}")]);
    assert_eq!(written["custody"][0]["namespaces"], json!(["pki"]));
    assert_eq!(written["trustedRequesters"], json!(["system:serviceaccount:infra:cm"]));
}

#[test]
fn it_is_no_longer_for_many_teams_than_for_a_few() {
    let cluster = |teams: u64| {
        let mut objects = corp();
        for team in 0..teams {
            let (name, (authority, leaf)) = (format!("team-{team}"), database(team));
            objects.extend([tls("db-ca", &authority).within(&name), tls("db", &leaf).within(&name)]);
            objects.push(
                role_binding(&name, "ClusterRole/edit", &[&format!("Group/{name}")]).within("cert-manager"),
            );
        }
        run("init", &objects).lines().count()
    };
    assert_eq!(cluster(20), cluster(40));
}

#[test]
fn a_common_name_is_no_sign_of_a_platform() {
    let common = [tls("root-ca", &CA), tls("nats-a-tls", &LEAF)];
    assert_eq!(settings(&common), json!({"warnOnly": true, "presets": []}));
    let plane = object("hypershift.openshift.io/v1beta1", "HostedControlPlane", "a").within("123");
    assert_eq!(settings(&[plane])["presets"], json!([{"name": "hypershift", "namespaces": ["123"]}]));
    let mesh =
        secret("linkerd-identity-issuer", &[("crt.pem", &CA.crt), ("key.pem", &CA.key)]).within("mesh");
    let written = settings(&[mesh]);
    assert_eq!(
        (&written["presets"], &written["custody"][0]["namespaces"]),
        (&json!(["linkerd"]), &json!(["mesh"]))
    );
}

#[test]
fn it_guards_cas_that_are_yet_to_be_issued() {
    let root = object("cert-manager.io/v1", "Issuer", "root").with("/spec/ca/secretName", "root-ca");
    let order = certificate("corp-ca", "Issuer/root", "isCA: true");
    let issuer = cluster_issuer("corp", "ca: {secretName: corp-ca}");
    let written = settings(&[root.within("cert-manager"), order.within("cert-manager"), issuer]);
    let names: Vec<_> = written["custody"].as_array().unwrap().iter().map(|item| &item["names"][0]).collect();
    assert_eq!(names, ["corp-ca", "root-ca"]);
}

#[test]
fn its_limits_stop_short_service_names() {
    let mut cluster = corp();
    cluster.push(object("v1", "Namespace", "bank").within(""));
    let is_refused = |name: &str| {
        let request = certificate("a", "ClusterIssuer/corp", &format!("dnsNames: [{name}]")).within("shop");
        found_later(&cluster, &[request]).contains(&"certificate-limit cert".into())
    };
    let names = ["api.bank", "api.team-b", "kubernetes.default", "web.shop", "example.org"];
    assert_eq!(names.map(is_refused), [true, true, true, false, false]);
}

#[test]
fn linkerds_root_is_at_home_in_either_guide() {
    for namespace in ["linkerd", "cert-manager"] {
        let root = tls("linkerd-trust-anchor", &CA).within(namespace);
        let issuer = tls("linkerd-identity-issuer", &database(1).0).within("linkerd");
        assert_eq!(settings(&[root, issuer]).get("custody"), None, "{namespace}");
    }
}

#[test]
fn an_add_on_shows_before_it_has_made_a_secret() {
    assert_eq!(settings(&[deployment("istiod", "{}")])["presets"], json!(["istio"]));
}
