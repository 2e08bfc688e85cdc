//! The command line, as a user runs it.

use std::fs;
use std::process::Command;

use pki_contract_e2e::objects::{Edit, certificate, object, secret, tls, yaml};
use pki_contract_e2e::pki::{CA, LEAF, Spec, b64};
use pki_contract_e2e::process::{Finished, run};
use pki_contract_e2e::{cli_path, examples, host};
use serde_json::{Value, json};

/// Runs in a folder that holds the files.
fn cli(line: &str, files: &[(&str, &[u8])], input: impl AsRef<[u8]>) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    run(Command::new(cli_path()).args(line.split(' ')).current_dir(&folder), input)
}

fn findings(result: &Finished) -> Vec<Value> {
    serde_json::from_str::<Value>(&result.out).unwrap_or_else(|_| panic!("{result:?}"))["findings"]
        .as_array()
        .unwrap()
        .clone()
}

/// `rule name` for each finding.
fn check(objects: &[&Value], settings: &str) -> Vec<String> {
    let result =
        cli("check -o json -s s.yaml -", &[("s.yaml", settings.as_bytes())], json!(objects).to_string());
    findings(&result)
        .iter()
        .map(|finding| format!("{} {}", finding["rule"], finding["name"]).replace('"', ""))
        .collect()
}

fn leak() -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: redis-a-auth\n  namespace: tenant-a\nstringData:\n  k: |\n    {}\n",
        LEAF.key.replace('\n', "\n    ")
    )
}

#[test]
fn it_agrees_with_the_module_on_every_example() {
    for review in examples::all() {
        let (request, settings) = (examples::request(&review).unwrap(), examples::settings(&review).unwrap());
        let module = host::validate(&request, &settings, &host::Cluster::default());
        let result = cli(
            "check -o json -s s.json -",
            &[("s.json", settings.to_string().as_bytes())],
            fs::read(&review).unwrap(),
        );
        let lines = |action: &str| -> Vec<_> {
            let all = findings(&result).into_iter().filter(|finding| finding["action"] == action);
            all.map(|finding| {
                ["rule", "field", "message"].map(|key| finding[key].as_str().unwrap().to_owned())
            })
            .map(|[r, f, m]| format!("[{r}] {f}: {m}"))
            .collect()
        };
        assert_eq!(lines("deny").join("\n"), module["message"].as_str().unwrap_or_default(), "{review:?}");
        assert_eq!(json!(lines("warn")), module.get("warnings").cloned().unwrap_or(json!([])), "{review:?}");
        assert_eq!(result.status, i32::from(module["accepted"] == false));
    }
}

#[test]
fn files_as_people_save_them_give_the_same_finding() {
    let (clean, as_json) = (leak(), yaml(&leak()));
    let utf16 = |text: String, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    };
    let bare = as_json.clone().with("/kind", Value::Null).with("/apiVersion", Value::Null);
    let merged = format!(
        "base: &base {{name: other, namespace: tenant-a}}\n{}",
        clean.replace("  namespace: tenant-a\n", "  <<: *base\n")
    );
    let rows: [(&str, Vec<u8>, u64); 13] = [
        ("clean", clean.clone().into(), 1),
        ("a BOM and CRLF", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(), 1),
        ("UTF-16LE", utf16(format!("\u{feff}{clean}"), u16::to_le_bytes), 1),
        ("UTF-16BE without a BOM", utf16(clean.clone(), u16::to_be_bytes), 1),
        ("empty documents and comments", format!("---\n---\n# Source: a\n{clean}...\n---\n").into(), 4),
        ("a directive", format!("%YAML 1.1\n---\n{clean}").into(), 3),
        ("a Latin-1 comment", [b"# caf\xe9\n", clean.as_bytes()].concat(), 2),
        (
            "other kinds",
            format!(
                "{{apiVersion: v1, kind: Pod, items: 3, metadata: 7}}\n---\nkind: Deployment\n---\n{clean}"
            )
            .into(),
            5,
        ),
        ("a merge key", merged.into(), 1),
        (
            "a List",
            format!("apiVersion: v1\nitems:\n- {}\nkind: List\n", clean.replace('\n', "\n  ")).into(),
            3,
        ),
        (
            "a SecretList",
            json!({"apiVersion": "v1", "kind": "SecretList", "items": [bare]}).to_string().into(),
            1,
        ),
        ("a JSON stream", format!("{{}}\n\n{as_json:#}").into(), 3),
        ("JSON between markers", format!("---\n{as_json}\n---\n").into(), 2),
    ];
    for (name, bytes, line) in rows {
        let result = cli("check --output json in", &[("in/a/b.YML", &bytes), ("in/notes.txt", b"{")], "");
        let found: Vec<_> =
            findings(&result).into_iter().map(|finding| finding.with("/message", Value::Null)).collect();
        let expected = json!({"rule": "exposed-key", "action": "deny", "kind": "Secret", "namespace": "tenant-a",
            "name": "redis-a-auth", "field": "data.k", "file": "in/a/b.YML", "line": line});
        assert_eq!((result.status, found, &*result.err), (1, vec![expected], ""), "{name}");
    }
}

#[test]
fn a_broken_file_is_named_and_the_rest_is_checked() {
    let bomb = (0..30).fold("a0: &a0 [hunter2]".to_owned(), |text, n| {
        format!("{text}\na{}: &a{} [*a{n}, *a{n}]", n + 1, n + 1)
    });
    for (broken, error) in [
        ("a: b\nc: \"hunter2\" x\n".into(), "bad.yaml:2: is not valid YAML"),
        ("{\"a\":\n\"hunter2\",,}".into(), "bad.yaml:2: is not valid JSON"),
        ("kind: A\nkind: hunter2\n".into(), "bad.yaml:2: repeats a top-level key"),
        ("apiVersion: v1\ndata: {a: hunter2}\n".into(), "bad.yaml:1: has an object with no kind"),
        ("apiVersion: v1\nkind: secret\n".into(), "bad.yaml:1: has an object with a misspelt kind"),
        ("kind: Certificate\n".into(), "bad.yaml:1: has an object with no apiVersion"),
        ("hunter2\0\0".into(), "bad.yaml:1: is not text"),
        (bomb, "has aliases that expand"),
    ] {
        let result = cli("check bad.yaml absent.yaml -", &[("bad.yaml", String::as_bytes(&broken))], leak());
        assert!(
            result.err.contains(error)
                && result.err.contains("absent.yaml: ")
                && !result.err.contains("hunter2"),
            "{result:?}"
        );
        assert!(
            result.status == 2 && result.out.ends_with("1 object checked: 1 denial, 0 warnings\n"),
            "{result:?}"
        );
    }
    assert_eq!(findings(&cli("check -o json -", &[], format!("a: [\n---\n{}", leak()))).len(), 1);
}

#[test]
fn it_says_what_it_did_not_do() {
    let nothing = cli("check -", &[], "apiVersion: v1\nkind: Pod\n");
    assert!(nothing.status == 0 && nothing.out.starts_with("Nothing to check"), "{nothing:?}");
    let homeless = leak().replace("  namespace: tenant-a\n", "");
    assert!(cli("check -", &[], &homeless).err.contains("--namespace"));
    assert_eq!(cli("check --namespace tenant-a -", &[], &homeless).status, 1);
    let settings = cli("check --settings s.yaml -", &[("s.yaml", b"presets: [cosystack]")], "");
    assert!(
        settings.status == 2 && settings.err.contains("s.yaml: presets[0]: unknown preset"),
        "{settings:?}"
    );
    assert_eq!(cli("check --at soon -", &[], "").status, 2);
}

#[test]
fn output_is_escaped_dated_and_available_as_sarif() {
    let odd = tls("a\u{1b}[2J\u{202e}", &LEAF).to_string();
    let text = cli("check --at 2999-01-01 -", &[], &odd).ok();
    assert!(text.is_ascii() && !text.contains('\u{1b}') && text.contains("warn [expired]"), "{text}");
    let sarif = yaml(&cli("check -o sarif .", &[("a b.yaml", leak().as_bytes())], "").out);
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["exposed-key", "error"]);
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "a%20b.yaml"}, "region": {"startLine": 1}})
    );
}

#[test]
fn grants_are_joined_to_what_they_name() {
    let rules = json!([{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"], "resourceNames": ["shop-a-tls"]}]);
    let role = object("rbac.authorization.k8s.io/v1", "Role", "a-dashboard-resources").with("/rules", rules);
    let spec = yaml(
        "{application: {kind: Shop}, release: {prefix: shop-}, secrets: {include: [{resourceNames: ['shop-{{ .name }}-tls', '{{ .name }}']}]}}",
    );
    let definition = object("cozystack.io/v1alpha1", "ApplicationDefinition", "shop").with("/spec", spec);
    let both = ["granted-key a-dashboard-resources", "granted-key shop"];
    let keyed = tls("shop-a-tls", &LEAF);
    assert_eq!(check(&[&role, &definition, &keyed], ""), both);
    assert_eq!(check(&[&role, &definition, &certificate("shop-a-tls", "Issuer/a", "{}")], ""), both);
    assert_eq!(check(&[&role, &definition, &keyed.clone().within("tenant-other")], ""), both[1..]);
    assert_eq!(
        check(&[&role, &definition, &keyed.label("apps.cozystack.io/application.kind", "Other")], ""),
        both[..1]
    );
    assert_eq!(
        check(
            &[&role, &definition, &secret("shop-a-tls", &[("ca.crt", &CA.crt)]), &tls("unrelated", &LEAF)],
            ""
        ),
        both[..0]
    );
}

#[test]
fn lookups_are_answered_from_the_input() {
    let vault = include_str!("../../examples/own-engine.settings.yaml");
    let twin = tls("vault-a-ca", &Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed()).within("team-x");
    let leaf = tls("vault-a-tls", &LEAF).within("team-x");
    assert_eq!(check(&[&leaf, &twin], vault), ["wrong-signer vault-a-tls"]);
    assert_eq!(check(&[&leaf, &twin], &format!("{vault}lookups: false")), [""; 0]);
    assert_eq!(check(&[&leaf], vault), [""; 0]);
    assert_eq!(check(&[&leaf], &format!("{vault}lookups: true")), ["lookup-failed vault-a-tls"]);
}

#[test]
fn the_inventory_shows_who_signs_whom() {
    let twin = Spec { seed: 1, ..Spec::ca("interior-ca") }.self_signed();
    let anchor = secret("nats-a.tenant-ca", &[("ca.crt", &CA.crt)]).exposed();
    let input = json!([
        tls("nats-b-ca", &twin),
        tls("nats-a-ca", &CA),
        tls("nats-a-tls", &LEAF),
        anchor,
        secret("password", &[])
    ])
    .to_string();
    let table = cli("inventory -", &[], &input).ok().replace('-', "");
    let rows: Vec<_> =
        table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows[3],
        format!("tenantacme natsatls Secret leaf certmanager tenantacme/natsaca {} no", LEAF.expires)
    );
    assert!(rows.len() == 5 && rows[4].ends_with(" yes"), "{table}");
    let chart = cli("inventory --output mermaid -", &[], &input).ok();
    assert_eq!(
        chart.lines().filter(|line| line.contains("->")).collect::<Vec<_>>(),
        ["  n1 --> n2", "  n1 -. published as .-> n3"]
    );
}

#[test]
fn extract_copies_certificates_alone_or_nothing() {
    let source =
        |pem: String| tls("nats-a-ca", &CA).field("ca.crt", pem).annotate("backup", &CA.key).to_string();
    let anchor =
        yaml(&cli("extract --release nats-a -", &[], source(format!("# a comment\r\n{}", CA.crt))).ok());
    assert_eq!(
        anchor,
        secret("nats-a.tenant-ca", &[("ca.crt", &CA.crt)]).label("internal.cozystack.io/tenant-ca", "true")
    );
    let sound = source(CA.crt.clone());
    for (options, input) in [
        ("a", source(format!("{}{}", CA.crt, CA.key))),
        ("a", source(format!("{}# {}", CA.crt, b64(&CA.key)))),
        ("a", source(LEAF.crt.clone())),
        ("a", source(String::new())),
        ("a --key tls.key", sound.clone()),
        ("Not_A_Name", sound.clone()),
        ("a", sound.repeat(2)),
    ] {
        let result = cli(&format!("extract --release {options} -"), &[], input);
        assert_eq!((result.status, &*result.out), (1, ""), "{options}: {}", result.err);
    }
}

#[test]
fn contract_and_explain_give_the_reasons() {
    let settings = b"presets: [{name: hypershift, overrides: [{match: {roles: [leaf]}, maxDuration: 99h}]}]";
    let table = cli("contract -s s.yaml", &[("s.yaml", settings)], "").ok();
    assert!(
        table.contains("maxDuration 99h") && !table.contains("8760h") && !table.contains("kafka"),
        "{table}"
    );
    let explained = cli(
        "explain -",
        &[],
        json!([tls("kafka-a-clients-ca", &CA).exposed(), secret("app", &[])]).to_string(),
    )
    .ok();
    for line in [
        "entry: ca of the engine kafka, owned by strimzi",
        "by label internal.cozystack.io/tenantresource=true",
        "entry: none",
        "not exposed",
    ] {
        assert!(explained.contains(line), "{line}: {explained}");
    }
}
