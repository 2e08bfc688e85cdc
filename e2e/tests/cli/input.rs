//! What it reads, and what it says of what it cannot.

use crate::*;

#[test]
fn files_as_people_save_them_give_the_same_finding() {
    let (clean, as_json) = (leak(), yaml(&leak()));
    let utf16 = |text: String, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    };
    let bare = as_json.clone().with("/kind", Value::Null).with("/apiVersion", Value::Null);
    let merged = format!(
        "base: &base {{name: other, namespace: tenant-a}}\n{}",
        clean.replace("  namespace: tenant-a\n", "").replace("metadata:\n", "metadata:\n  <<: *base\n")
    );
    let elsewhere =
        |text: &str| format!("a: &a {{namespace: tenant-a}}\n{}", clean.replace("namespace: tenant-a", text));
    let lax = clean.replace(
        "metadata:\n",
        "metadata:\n  finalizers: [\n    \"a\"\n  ]\n  annotations:\n    a: \"x\n  y\"#z\n",
    );
    let request = json!({"kind": {"group": "", "kind": "Secret"}, "operation": "CREATE", "object": bare});
    let rows: [(&str, Vec<u8>, u64); 24] = [
        ("a merge after the key", elsewhere("namespace: other\n  <<: *a").into(), 1),
        ("two merges", elsewhere("<<: *a\n  <<: {uid: a}").into(), 1),
        ("a list of merges", elsewhere("<<: [*a, {namespace: other}]").into(), 1),
        ("a binary tag", elsewhere("namespace: !!binary dGVuYW50LWE=").into(), 1),
        ("a repeated type", format!("{clean}type: Opaque\ntype: Opaque\n").into(), 1),
        ("indents that only libyaml takes", format!("# a\n{lax}").into(), 2),
        ("those in a List", format!("kind: List\nitems:\n- {{}}\n- {}", lax.replace('\n', "\n  ")).into(), 4),
        ("a directive after a document", format!("{clean}...\n%YAML 1.1\n---\n").into(), 1),
        ("a request alone", request.to_string().into(), 1),
        ("a review with no kind", json!({"request": request}).to_string().into(), 1),
        ("a watch event", json!({"type": "ADDED", "object": as_json}).to_string().into(), 1),
        ("clean", clean.clone().into(), 1),
        ("a BOM and CRLF", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(), 1),
        ("UTF-16LE", utf16(format!("\u{feff}{clean}"), u16::to_le_bytes), 1),
        ("UTF-16BE", utf16(format!("\u{feff}{clean}"), u16::to_be_bytes), 1),
        ("empty documents and comments", format!("---\n---\n# Source: a\n{clean}...\n---\n").into(), 4),
        ("a directive", format!("%YAML 1.1\n---\n{clean}").into(), 3),
        ("a Latin-1 comment", [b"# caf\xe9\n", clean.as_bytes()].concat(), 2),
        (
            "other kinds",
            format!(
                "{{apiVersion: v1, kind: Service, items: 3, metadata: 7}}\n---\nkind: Pipeline\n---\n{clean}"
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
        // These have no `apiVersion`, so in a folder they are no manifests.
        let path =
            if ["a request alone", "a review with no kind"].contains(&name) { "in/a/b.YML" } else { "in" };
        let result = cli(
            &format!("check --output json {path}"),
            &[("in/a/b.YML", &bytes), ("in/notes.txt", b"{")],
            "",
        );
        let found: Vec<_> = findings(&result)
            .into_iter()
            .map(|finding| finding.with("/message", Value::Null).with("/fieldLine", Value::Null))
            .collect();
        let expected = json!({"rule": "exposed-key", "action": "deny", "kind": "Secret", "namespace": "tenant-a",
            "name": "redis-a-auth", "field": "stringData.k", "file": "in/a/b.YML", "line": line,
            "certain": true, "related": [], "about": {"pin": pki_contract_e2e::csr::pin(&LEAF)}});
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
        ("metadata: {}\ndata: {a: hunter2}\n".into(), "bad.yaml:1: has an object with no kind"),
        ("apiVersion: core/v1\nkind: Secret\n".into(), "bad.yaml:1: has an object whose apiVersion"),
        ("kind: List\nitems: {a: hunter2}\n".into(), "bad.yaml:1: has a List whose items"),
        ("kind: List\nitem: []\n".into(), "bad.yaml:1: has a List whose items"),
        ("apiVersion: v1\nkind: Status\nmessage: hunter2\n".into(), "bad.yaml:1: is the API server's answer"),
        ("$ cat hunter2\n{\"apiVersion\":\"v1\"}\n".into(), "bad.yaml:1: has an object inside plain text"),
        ("NAME TYPE\nhunter2 Opaque\n".into(), "bad.yaml: holds no Kubernetes object"),
        ("# nothing\n---\n".into(), "bad.yaml: is empty"),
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
    let stream = cli("check -o json -", &[], format!("{{}}\n{{\"a\": 1,\n{}\n{{,}}", yaml(&leak())));
    assert_eq!((stream.status, &findings(&stream)[0]["line"]), (2, &json!(3)));
    assert!(stream.err.contains("-:3: is not valid JSON") && stream.err.contains("-:4: "), "{stream:?}");
}

#[test]
fn unquoted_scalars_have_the_types_that_kubectl_gives_them() {
    let is_malformed = |value: &str| {
        let text = format!("apiVersion: v1\nkind: Secret\nstringData:\n  a: {value}\n");
        cli("check -", &[], text).status == 1
    };
    for typed in ["5432", "0x1F", "0123", "1_000", ".5", "+1", "-0b1", "1e3", "yes"] {
        assert!(is_malformed(typed), "{typed}");
    }
    for text in ["'yes'", "\"1\"", "0x", "1.2.3", "2027-03-31", "+inf", "++1", "_1", "12:30"] {
        assert!(!is_malformed(text), "{text}");
    }
}

#[test]
fn the_wrong_file_as_settings_is_not_quoted() {
    let files = [
        (CA.key.clone(), "hold a private key"),
        (json!({"presets": [b64(&CA.key)]}).to_string(), "hold a private key"),
        ("hunter2".into(), "must be a map"),
        ("phase: all\n---\nphase: hunter2\n".into(), "several documents"),
    ];
    for (file, error) in files {
        let result = cli("contract -s s", &[("s", file.as_bytes())], "");
        assert!(result.status == 2 && result.err.contains(error), "{result:?}");
        assert!(result.err.len() < 120 && !result.err.contains("hunter2"), "{result:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_nowhere_matters_only_if_it_names_a_manifest() {
    for (name, status) in [("notes.txt", 0), ("secret.yaml", 2)] {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("nowhere", folder.path().join(name)).unwrap();
        assert_eq!(run(Command::new(cli_path()).arg("check").arg(folder.path()), "").status, status);
    }
}

#[test]
fn it_says_what_it_did_not_do() {
    let nothing = cli("check -", &[], "apiVersion: v1\nkind: Service\n");
    assert!(nothing.status == 0 && nothing.out.starts_with("Nothing to check"), "{nothing:?}");
    let homeless = leak().replace("  namespace: tenant-a\n", "");
    assert!(cli("check -", &[], &homeless).err.contains("--namespace"));
    assert_eq!(cli("check --namespace tenant-a -", &[], &homeless).status, 1);
    let settings = cli("check --settings s.yaml -", &[("s.yaml", b"presets: [cosystack]")], "");
    assert!(
        settings.status == 2 && settings.err.contains("s.yaml: presets[0]: unknown preset"),
        "{settings:?}"
    );
    for usage in
        ["check --at soon -", "check --namespace= -", "check -n Tenant-A -", "extract --release A_b -"]
    {
        assert_eq!(cli(usage, &[], &homeless).status, 2, "{usage}");
    }
    let unlisted = cli("inventory -", &[], format!("{}  port: 5432\n", leak()));
    assert!(unlisted.status == 2 && unlisted.err.contains("-:1: has a malformed Secret"), "{unlisted:?}");
}

#[test]
fn input_with_no_object_is_an_error_unless_allowed() {
    for text in ["", "# nothing\n---\n", "NAME TYPE\na Opaque\n", "replicas: 3\n", "{}"] {
        assert_eq!(
            ["check -", "check --allow-empty -"].map(|line| cli(line, &[], text).status),
            [2, 0],
            "{text}"
        );
        assert_eq!(cli("inventory a.yaml", &[("a.yaml", text.as_bytes())], "").status, 2, "{text}");
    }
    for text in
        ["{apiVersion: v1, kind: List, items: []}", "{apiVersion: v1, kind: SecretList, items: null}", "[]"]
    {
        assert_eq!(cli("check -", &[], text).status, 0, "{text}");
    }
}

#[test]
fn items_hide_nothing() {
    let under_a_thing = json!({"apiVersion": "v1", "kind": "Things", "items": [yaml(&leak())]}).to_string();
    for text in [under_a_thing, format!("{}items: []\n", leak())] {
        assert_eq!(findings(&cli("check -o json -", &[], &text))[0]["rule"], "exposed-key");
    }
    let old_group = "apiVersion: extensions/v1beta1\nkind: Ingress\nmetadata: {name: a}\n";
    assert_eq!(cli("check -", &[], old_group).status, 0);
}

#[test]
fn a_finding_has_the_line_of_its_field() {
    let review = json!({"request": {"operation": "CREATE", "object": yaml(&leak())}});
    for text in [
        format!("# a\n---\n{}", leak()),
        leak().replace("stringData:\n", "stringData:\n  <<: {a: b}\n  c: d\n  c: |\n    e\n"),
        format!("kind: List\nitems:\n- {}", leak().replace('\n', "\r\n  ")),
        format!("{:#}", yaml(&leak())),
        format!("{review:#}"),
    ] {
        let line =
            text.lines().position(|line| line.contains(" k: ") || line.contains("\"k\": ")).unwrap() + 1;
        assert_eq!(findings(&cli("check -o json -", &[], &text))[0]["fieldLine"], line);
    }
    let lacking = "apiVersion: v1\nkind: Secret\ntype: kubernetes.io/tls\ndata:\n  tls.crt: '!'\n";
    assert_eq!(findings(&cli("check -o json -", &[], lacking))[0]["fieldLine"], 5);
}

#[test]
fn what_sops_encrypted_is_not_judged_and_the_rest_is() {
    let encrypted = "ENC[AES256_GCM,data:c2VhbGVk,iv:aXY=,tag:dGFn,type:str]";
    let sops = |object: Value| object.with("/sops", json!({"mac": encrypted})).to_string();
    let both = tls("nats-a-tls", &LEAF).with("/data", json!({"tls.crt": encrypted, "tls.key": encrypted}));
    let mut only_the_key = tls("nats-a-tls", &LEAF);
    only_the_key["data"]["tls.key"] = encrypted.into();
    let anchor = secret("nats-a.tenant-ca", &[]).with("/data", json!({"ca.crt": encrypted}));
    let whole = json!({"apiVersion": encrypted, "kind": encrypted, "metadata": {"name": encrypted}});
    for object in [both.clone(), only_the_key, anchor, whole] {
        let result = cli("check --repository --fail-on warn -", &[], sops(object));
        assert!(result.status == 0 && result.out.contains("SOPS"), "{result:?}");
    }
    assert_eq!(cli("check -", &[], both.to_string()).status, 1);
    let mut partly = yaml(&leak());
    partly["stringData"]["password"] = encrypted.into();
    assert_eq!(findings(&cli("check -o json -", &[], sops(partly)))[0]["rule"], "exposed-key");
}

#[test]
fn aliases_are_bounded_for_the_whole_input() {
    // The items are no objects, so that the test spends no time on searching them.
    let shared = format!(
        "apiVersion: v1
kind: List
metadata: &b {}
items:
{}",
        "x".repeat(200_000),
        "- {a: *b}
"
        .repeat(100)
    );
    // Each copies 20 MB, so three fit in the reserve.
    let files = ["a.yaml", "b.yaml", "c.yaml", "d.yaml"].map(|name| (name, shared.as_bytes()));
    assert_eq!(cli("check a.yaml b.yaml c.yaml", &files, "").status, 0);
    let all = cli("check .", &files, "");
    assert!(all.err.starts_with("error: ./d.yaml:") && all.err.contains("aliases that expand"), "{all:?}");
}

#[test]
fn a_name_that_kubernetes_would_refuse_is_not_quoted() {
    for (old, new) in [
        (
            "name: redis-a-auth",
            "name: a password Hunter2\n  labels: {internal.cozystack.io/tenantresource: 'true'}",
        ),
        ("namespace: tenant-a", "namespace: tenant-a Hunter2"),
        ("kind: Secret", "kind: Secret Hunter2"),
        ("  k: |", "  password:Hunter2: |"),
    ] {
        for command in ["check", "check -o json", "check -o sarif", "inventory", "explain"] {
            let result = cli(&format!("{command} --namespace a -"), &[], leak().replace(old, new));
            assert!(!format!("{result:?}").contains("Hunter2"), "{result:?}");
        }
    }
}

#[test]
fn a_placeholder_for_a_namespace_does_not_pass_in_silence() {
    let result = cli("check -", &[], leak().replace("tenant-a", "${TEAM}"));
    assert!(result.err.contains("entries may miss 1 object with a name or namespace"), "{result:?}");
}

#[test]
fn closed_outputs_change_no_exit_status() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.yaml"), leak()).unwrap();
    for (line, status) in [
        ("check a.yaml", 1),
        ("check -o json a.yaml", 1),
        ("check -o sarif a.yaml", 1),
        ("check absent.yaml", 2),
        ("extract --release a a.yaml", 1),
        ("completions bash", 0),
        ("nonsense", 2),
    ] {
        let closed = || std::io::pipe().unwrap().1;
        let mut command = Command::new(cli_path());
        command.args(line.split(' ')).current_dir(&folder).stdout(closed()).stderr(closed());
        assert_eq!(command.status().unwrap().code(), Some(status), "{line}");
    }
}

#[test]
fn without_settings_it_says_when_no_entry_matched() {
    let elsewhere = secret("password", &[]).within("shop").to_string();
    assert!(cli("check -", &[], &elsewhere).err.contains("pki-contract init"));
    assert_eq!(cli("check -s s -", &[("s", b"{}")], &elsewhere).err, "");
    assert_eq!(cli("check -", &[], leak()).err, "");
}
