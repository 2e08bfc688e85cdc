//! The way `deputy`, through external-secrets.

use super::*;

const GROUP: &str = "external-secrets.io/v1";

/// A store that reads `pki` as an account that may.
fn store(conditions: &str) -> Vec<Value> {
    let provider = "kubernetes: {remoteNamespace: pki, auth: {serviceAccount: {name: eso, namespace: pki}}}";
    let store = object(GROUP, "ClusterSecretStore", "local").with("/spec/provider", yaml(provider));
    let store = store.with("/spec/conditions", yaml(conditions)).within("");
    [vec![store], grant("eso", "pki", "ServiceAccount/pki/eso", "get secrets")].concat()
}

fn pull(spec: &str) -> Vec<Value> {
    let pull = object(GROUP, "ExternalSecret", "pull").with("/spec", yaml(spec));
    vec![pull.with("/spec/secretStoreRef", yaml("{kind: ClusterSecretStore, name: local}")).within("team")]
}

#[test]
fn an_external_secret_opens_a_way_if_it_takes_the_key_and_may_use_the_store() {
    let pulls = |conditions, spec| findings(&[store(conditions), pull(spec)].concat());
    let whole = "dataFrom: [{extract: {key: ca}}]";
    for spec in [
        whole,
        "data: [{remoteRef: {key: ca, property: tls.key}}]",
        "dataFrom: [{find: {name: {regexp: ^c}}}]",
    ] {
        assert_eq!(pulls("[]", spec), ["key-reach pull"], "{spec}");
    }
    assert_eq!(pulls("[{namespaceRegexes: [te.*]}]", whole), ["key-reach pull"]);
    assert_eq!(pulls("[{namespaces: [other]}]", whole), NONE);
    assert_eq!(pulls("[]", "data: [{remoteRef: {key: ca, property: tls.crt}}]"), NONE);
    assert_eq!(pulls("[]", "dataFrom: [{extract: {key: other}}]"), NONE);
    assert_eq!(pulls("[]", "data: [{remoteRef: {key: ca, metadataPolicy: Fetch}}]"), NONE);
    // With tags, the name does not count.
    assert_eq!(pulls("[]", "dataFrom: [{find: {name: {regexp: ^x}, tags: {}}}]"), ["key-reach pull"]);
    assert_eq!(pulls("[]", "dataFrom: [{find: {name: {regexp: ^c}, tags: {a: b}}}]"), NONE);
}

#[test]
fn a_pattern_that_only_go_compiles_may_match() {
    for (conditions, spec) in [
        (r"[{namespaceRegexes: ['\Qteam\E']}]", "dataFrom: [{extract: {key: ca}}]"),
        ("[]", r"dataFrom: [{find: {name: {regexp: '\Qca\E'}}}]"),
    ] {
        let [finding] = &reported(&[store(conditions), pull(spec)].concat(), SETTINGS)[..] else {
            panic!("{spec}")
        };
        assert_eq!((&finding["name"], &finding["certain"]), (&json!("pull"), &json!(false)));
    }
}

#[test]
fn a_template_copies_a_key_within_its_namespace() {
    let copies = |field: &str| {
        let spec = format!(
            "target: {{name: web, template: {{templateFrom: [{{secret: {{name: ca, items: [{{key: {field}}}]}}}}]}}}}"
        );
        let copy = pull(&spec).remove(0).within("pki");
        findings(&[vec![copy], grant("reads", "pki", "User/eve", "get secrets web")].concat())
    };
    assert_eq!(copies("tls.key"), ["key-reach pull"]);
    assert_eq!(copies("tls.crt"), NONE);
}

#[test]
fn a_push_secret_has_the_right_receiver() {
    let said = |kind: &str, store: Value, reference: &str, item: &str| {
        let spec = yaml(&format!(
            "{{secretStoreRefs: [{reference}], selector: {{secret: {{name: ca}}}}, data: [{item}]}}"
        ));
        let push = match kind {
            "PushSecret" => object(GROUP, kind, "push").with("/spec", spec).within("pki"),
            _ => object(GROUP, kind, "push")
                .with("/spec", json!({"namespaceSelectors": [{}], "pushSecretSpec": spec}))
                .within(""),
        };
        reported(&[push, store], SETTINGS)[0]["message"]
            .as_str()
            .unwrap()
            .split(" get the key")
            .next()
            .unwrap()
            .to_owned()
    };
    let vault = || object(GROUP, "SecretStore", "vault").label("a", "b").within("pki");
    let by_label = "{labelSelector: {matchLabels: {a: b}}}";
    assert_eq!(said("PushSecret", vault(), by_label, "{}"), "lets all who read the store \"vault\"");
    let (local, elsewhere) =
        ("{kind: ClusterSecretStore, name: local}", "{metadata: {spec: {remoteNamespace: shop}}}");
    for kind in ["PushSecret", "ClusterPushSecret"] {
        assert_eq!(
            said(kind, store("[]").remove(0), local, elsewhere),
            "lets Group/system:serviceaccounts:shop"
        );
    }
}

#[test]
fn the_right_to_write_an_external_secret_is_a_way_where_the_store_serves() {
    let writer = grant("writes", "team", "User/eve", "create externalsecrets.external-secrets.io");
    assert_eq!(ways("User/eve", &[store("[]"), writer.clone()].concat()), ["deputy"]);
    assert_eq!(ways("User/eve", &[store("[{namespaces: [other]}]"), writer.clone()].concat()), NONE);
    assert_eq!(ways("User/eve", &writer), NONE);
}

#[test]
fn a_push_secret_opens_a_way_to_whatever_store() {
    let pushes = |field: &str| {
        let spec = format!(
            "{{secretStoreRefs: [{{name: vault}}], selector: {{secret: {{name: ca}}}}, data: [{{match: {{secretKey: {field}}}}}]}}"
        );
        findings(&[object(GROUP, "PushSecret", "push").with("/spec", yaml(&spec)).within("pki")])
    };
    assert_eq!(pushes("tls.key"), ["key-reach push"]);
    assert_eq!(pushes("tls.crt"), NONE);
}

#[test]
fn a_cluster_external_secret_opens_a_way_even_if_the_input_has_no_namespaces() {
    let pulls = |labels: &str| {
        let spec = json!({"namespaceSelectors": [{"matchLabels": yaml(labels)}], "externalSecretSpec": pull("dataFrom: [{extract: {key: ca}}]")[0]["spec"]});
        let everywhere = object(GROUP, "ClusterExternalSecret", "all").with("/spec", spec).within("");
        findings(&[store("[{namespaces: [team, pki]}]"), vec![everywhere]].concat())
    };
    assert_eq!(pulls("{}"), ["key-reach all"]);
    assert_eq!(pulls("kubernetes.io/metadata.name: team"), ["key-reach all"]);
    assert_eq!(pulls("kubernetes.io/metadata.name: pki"), NONE);
}

#[test]
fn the_cluster_wide_kinds_are_ways_too() {
    let may =
        |namespace, kind| grant(kind, namespace, "User/eve", &format!("create {kind}.external-secrets.io"));
    for kind in ["clusterexternalsecrets", "clusterpushsecrets", "clustersecretstores"] {
        assert_eq!(ways("User/eve", &may("", kind)), ["deputy"]);
        assert_eq!(ways("User/eve", &may("pki", kind)), NONE);
    }
}

#[test]
fn a_store_gives_the_token_of_any_account_of_its_namespace() {
    let writes = grant("writes", "ops", "User/eve", "create secretstores.external-secrets.io");
    assert_eq!(ways("User/eve", &writes), NONE);
    assert_eq!(
        ways("User/eve", &[writes, grant("reads", "pki", "ServiceAccount/ops/a", "get secrets")].concat()),
        ["deputy"]
    );
}
