//! `inventory`.

use pki_contract_e2e::objects::{certificate, secret};
use pki_contract_e2e::pki::{Hash, LEAF, RSA_CA, b64};

use super::*;

fn inventory(flags: &str, objects: &[Value]) -> Vec<Value> {
    let output: Value = serde_json::from_str(&run(&format!("inventory -o json{flags}"), objects)).unwrap();
    output["inventory"].as_array().unwrap().clone()
}

fn row<'a>(rows: &'a [Value], name: &str) -> &'a Value {
    rows.iter().find(|row| row["place"]["name"] == name).unwrap()
}

fn day(identity: &Identity) -> String {
    format!("{}-{}-{}", &identity.expires[..4], &identity.expires[4..6], &identity.expires[6..])
}

/// The lines below the heading, with one space between cells.
fn table(flags: &str, objects: &[Value]) -> Vec<String> {
    let text = run(format!("inventory {flags}").trim_end(), objects);
    text.lines().skip(1).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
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
    let by_object = table("--all", &objects);
    let leaf = format!(
        "tenant-acme nats-a-tls Secret leaf cert-manager tenant-acme/nats-a-ca {} no - -",
        day(&LEAF)
    );
    assert!(by_object.len() == 4 && by_object.contains(&leaf), "{by_object:#?}");
    assert!(
        by_object.iter().any(|row| row.contains(".tenant-ca ") && row.contains(" yes ")),
        "{by_object:#?}"
    );
    let arrows = |flags: &str| {
        let chart = run(&format!("inventory --output mermaid{flags}"), &objects);
        let node = |id: &str| {
            let line = chart.lines().find(|line| line.starts_with(&format!("  {id}["))).unwrap();
            line.split("<br>").nth(1).unwrap().replace("tenant-acme/", "")
        };
        let spelled = |line: &str| {
            let words: Vec<_> = line.split_whitespace().collect();
            format!("{} {} {}", node(words[0]), words[1], node(words[words.len() - 1]))
        };
        let mut arrows: Vec<_> = chart.lines().filter(|line| line.contains("->")).map(spelled).collect();
        arrows.sort();
        arrows
    };
    assert_eq!(arrows(""), ["nats-a-ca --> nats-a-tls"]);
    assert_eq!(arrows(" --all"), ["nats-a-ca --> nats-a-tls", "nats-a-ca -. nats-a.tenant-ca"]);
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
    assert_eq!(table("--all", &objects).len(), rows.len());
    assert_eq!(table("--distinct", &objects).len(), 84);
    let cas = table("--cas", &objects);
    assert!(cas.len() == 42 && cas.iter().any(|row| row.starts_with("db team-39/key ")), "{cas:#?}");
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
fn a_certificate_has_one_row_and_no_copy_is_its_signer() {
    let mut objects = vec![tls("web", &LEAF), config_map("source", "ca.crt", &CA.crt).within("z")];
    objects.extend((0..5).map(|team| config_map("copy", "ca.crt", &CA.crt).within(&format!("a-{team}"))));
    let leaf = format!("interior-ca {} - no", day(&LEAF));
    let root = format!("interior-ca ConfigMap z/source 6 itself {} - no", day(&CA));
    let rows = table("", &objects);
    assert!(rows.len() == 2 && rows[0].ends_with(&leaf) && rows[1] == root, "{rows:#?}");
    assert!(inventory("", &objects).iter().all(|row| row["signer"] == "interior-ca"));

    let distinct = inventory(" --distinct", &objects);
    assert_eq!((&distinct[0]["signature"], &distinct[0]["signed_by"]), (&json!("verified"), &json!(1)));
    assert_eq!(distinct[1]["holders"].as_array().unwrap().len(), 6);
    let series = |flags: &str| {
        let metrics = run(&format!("inventory -o prometheus{flags}"), &objects);
        metrics.matches("\npki_contract_certificate_expiry").count()
    };
    assert_eq!((series(""), series(" --distinct")), (7, 2));
}

#[test]
fn a_trust_store_is_one_row_and_hides_no_root_in_use() {
    let root = |seed| Spec { seed, ..Spec::ca("public") }.days(-400, seed as i64 - 5).self_signed().crt;
    let store = (0..25).map(root).collect::<String>() + &CA.crt;
    let holds = |namespace| config_map("store", "roots", &store).within(namespace);
    let objects = [holds("a"), holds("b"), tls("web", &LEAF), config_map("pinned", "root", &root(24))];
    let rows = inventory(" --distinct --cas", &objects);
    let titles: Vec<_> = rows.iter().map(|row| &row["title"]).collect();
    assert_eq!(titles, ["a bundle of 24 roots", "public", "interior-ca"]);
    assert_eq!(inventory(" --distinct --expires-within 1d", &objects).len(), 0);
}

#[test]
fn the_auditors_table_counts_trusted_subjects_and_shows_a_ca_that_is_only_requested() {
    let mut objects =
        [corp(), reads_secrets("support", "Group/helpdesk"), reads_secrets("ops", "Group/ops")].concat();
    let requested =
        certificate("team-ca", "ClusterIssuer/corp", "isCA: true").with("/metadata/name", "team-ca");
    objects.extend([tls("web", &LEAF), certificate("web", "ClusterIssuer/corp", "{}"), requested]);
    let settings: &[u8] = b"{presets: [], trusted: [Group/ops]}";
    let run = |flags: &str| {
        cli(&format!("inventory -s s {flags} -"), &[("s", settings)], json!(objects).to_string()).ok()
    };
    let text = run("--cas");
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[1], ["interior-ca", "cert-manager/corp-ca", &day(&CA), "-", "2", "reachable"]);
    assert!(rows.len() == 3 && text.contains("not issued"), "{text}");
    let all = yaml(&run("--distinct -o json"));
    let request = &all["inventory"][2];
    assert_eq!((&request["signed_by"], &request["signature"]), (&json!(1), &json!("unverified")));
    assert_eq!(all["inventory"][3], Value::Null);
}

#[test]
fn many_leaves_and_long_names_neither_push_a_ca_out_nor_widen_the_table() {
    let long = "a-long-name.".repeat(5);
    let leaf = |seed| tls(&format!("{long}{seed}"), &Spec { seed, ..Spec::leaf(&long) }.signed_by(&CA));
    let text = run("inventory", &[corp(), (0..90).map(leaf).collect()].concat());
    assert!(text.lines().all(|line| line.len() <= 140), "{text}");
    assert!(text.contains("\ninterior-ca ") && text.contains("And 10 more rows"), "{text}");
}

#[test]
fn the_example_alerts_name_only_metrics_that_are_printed() {
    let printed = run("inventory -o prometheus", &corp()) + &run("check -o prometheus", &corp());
    let rules = std::fs::read_to_string(pki_contract_e2e::project("examples/prometheus-alert.yaml")).unwrap();
    let words = rules.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let metrics: Vec<_> = words.filter(|word| word.starts_with("pki_contract_")).collect();
    assert!(metrics.contains(&"pki_contract_findings"));
    for metric in metrics {
        assert!(printed.contains(&format!("# TYPE {metric} gauge")), "{metric}");
    }
}
