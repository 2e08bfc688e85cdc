//! `inventory` and `impact`.

use pki_contract_e2e::objects::{deployment, secret};
use pki_contract_e2e::pki::{Hash, LEAF, RSA_CA, b64};

use super::*;

fn inventory(flags: &str, objects: &[Value]) -> Vec<Value> {
    let output: Value = serde_json::from_str(&run(&format!("inventory -o json{flags}"), objects)).unwrap();
    output["inventory"].as_array().unwrap().clone()
}

fn row<'a>(rows: &'a [Value], name: &str) -> &'a Value {
    rows.iter().find(|row| row["place"]["name"] == name).unwrap()
}

#[test]
fn the_inventory_shows_who_signs_whom() {
    let twin = Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed();
    let anchor = secret("nats-a.tenant-ca", &[("ca.crt", &CA.crt)]).exposed();
    let objects = [
        tls("nats-b-ca", &twin),
        tls("nats-a-ca", &CA),
        tls("nats-a-tls", &LEAF),
        anchor,
        secret("password", &[]),
    ];
    let table = run("inventory", &objects).replace('-', "");
    let rows: Vec<_> =
        table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let leaf = format!("tenantacme natsatls Secret leaf certmanager tenantacme/natsaca {} no", LEAF.expires);
    assert!(rows.len() == 5 && rows[1] == leaf && rows[3].ends_with(" yes"), "{table}");
    let chart = run("inventory --output mermaid", &objects);
    let arrows: Vec<_> = chart.lines().filter(|line| line.contains("->")).collect();
    assert_eq!(arrows, ["  n0 --> n1", "  n0 -. published as .-> n2"]);
}

#[test]
fn a_ca_is_known_by_its_key() {
    let unverifiable = Spec { hash: Hash::Md5, ..Spec::leaf("old") }.signed_by(&RSA_CA);
    let mut objects = vec![tls("copy", &CA).within("a"), tls("web", &LEAF).within("a")];
    objects.extend([tls("rsa", &RSA_CA), tls("old", &unverifiable)]);
    objects.extend(corp());
    for team in 0..40 {
        let (name, (authority, leaf)) = (format!("team-{team}"), database(team));
        let apart =
            [secret("cert", &[("ca.crt", &authority.crt)]), secret("key", &[("pem", &authority.key)])];
        objects.extend(apart.into_iter().chain([tls(&name, &leaf)]).map(|object| object.within(&name)));
    }
    let rows = inventory("", &objects);
    assert_eq!(row(&rows, "web")["signer"], "cert-manager/corp-ca");
    assert_eq!(
        (&row(&rows, "old")["signer"], &row(&rows, "old")["signed_by"]),
        (&json!("rsa-ca"), &Value::Null)
    );
    for name in (0..40).map(|team| format!("team-{team}")) {
        let signer = &rows[row(&rows, &name)["signed_by"].as_u64().unwrap() as usize];
        assert_eq!(
            [&signer["place"]["namespace"], &signer["place"]["name"], &signer["role"]],
            [&*name, "key", "ca"]
        );
    }
    let table = run("inventory", &objects);
    assert!(table.lines().count() < 60 && table.contains("and 39 more of this name"), "{table}");
    assert_eq!(run("inventory --all", &objects).lines().count(), 1 + rows.len());
}

#[test]
fn every_certificate_counts_for_expiry() {
    let ending = |name, days| Spec::ca(name).days(-400, days).self_signed().crt;
    let webhook = object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "hook")
        .with("/webhooks", json!([{"clientConfig": {"caBundle": b64(ending("hook", 20))}}]));
    let kubeconfig =
        format!("clusters:\n- cluster:\n    certificate-authority-data: {}\n", b64(ending("api", -1)));
    let objects = [
        webhook,
        tls("web", &LEAF),
        config_map("bundle", "roots", &format!("{}{}", CA.crt, ending("say \"hi\"\n", 10))),
        secret("kubeconfig", &[("value", &kubeconfig)]),
    ];
    let rows = inventory(" --expires-within 30d", &objects);
    let fields: Vec<_> = rows.iter().map(|row| &row["field"]).collect();
    assert_eq!(fields, ["data.value", "data.roots", "webhooks[0].clientConfig.caBundle"]);
    assert_eq!(inventory(" --expires-within 1d --at 2000-01-01", &objects).len(), 0);

    let metrics = run("inventory -o prometheus", &[objects.clone(), objects].concat());
    let expiries = metrics.lines().filter(|line| line.starts_with("pki_contract_certificate_expiry"));
    assert_eq!(expiries.count(), 5, "{metrics}");
    assert!(metrics.contains(r#"subject="say \"hi\"\\n""#), "{metrics}");
}

#[test]
fn a_ca_that_others_can_get_does_not_read_as_safe() {
    let exposure =
        |more: Vec<Value>| row(&inventory("", &[corp(), more].concat()), "corp-ca")["exposure"].clone();
    assert_eq!(exposure(vec![]), "unknown");
    assert_eq!(exposure(reads_secrets("own", "ServiceAccount/cert-manager/controller")), "no");
    assert_eq!(exposure(reads_secrets("support", "Group/helpdesk")), "reachable");
    assert_eq!(exposure(vec![tls("copy", &CA)]), "copied");
}

#[test]
fn a_rotation_touches_what_depends_on_the_ca_and_no_more() {
    let intermediate = Spec::ca("intermediate").signed_by(&CA);
    let mounts =
        |name: &str| deployment(name, &format!("volumes: [{{name: v, secret: {{secretName: {name}}}}}]"));
    let (authority, leaf) = database(1);
    let more = vec![
        tls("intermediate", &intermediate),
        tls("web", &Spec::leaf("web").signed_by(&intermediate)),
        config_map("trust", "ca.crt", &CA.crt),
        tls("db-ca", &authority),
        tls("db", &leaf),
        mounts("web"),
        mounts("db"),
    ];
    let objects = [corp(), more].concat();
    let impact: Value = serde_json::from_str(&run("impact cert-manager/corp-ca -o json", &objects)).unwrap();
    let names = |list: &str| {
        impact[list].as_array().unwrap().iter().map(|place| place["name"].clone()).collect::<Value>()
    };
    let lists = ["signed", "signedBelow", "issuers", "bundles", "workloads"].map(names);
    assert_eq!(json!(lists), json!([["intermediate"], ["web"], ["corp"], ["trust"], ["web"]]));
    let by_certificate = yaml(&run("impact tenant-acme/trust -o json", &objects));
    assert_eq!(
        (&by_certificate["key"][0]["name"], &by_certificate["keyCopies"]),
        (&json!("corp-ca"), &json!([]))
    );
    for not_a_ca in ["tenant-acme/db", "tenant-acme/absent"] {
        assert_eq!(cli(&format!("impact {not_a_ca} -"), &[], json!(objects).to_string()).status, 2);
    }
}
