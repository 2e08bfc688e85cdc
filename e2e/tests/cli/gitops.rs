//! Repositories whose files mean something only once they are rendered.

use pki_contract_e2e::pki::OTHER_CA;

use crate::*;

const OWN_NAMES: &str = "presets: []\ncertificates: [{allow: {dnsNames: ['*.{namespace}.svc']}}]";

fn asking(name: &str, host: &str) -> String {
    format!(
        "apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata:\n  name: {name}\nspec:\n  secretName: tls\n  \
         issuerRef: {{kind: ClusterIssuer, name: corp}}\n  dnsNames:\n    - {host}\n"
    )
}

fn flux(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{sourceRef: {{kind: GitRepository, name: flux-system}}, {spec}}}\n"
    )
}

fn tree(flags: &str, settings: &str, files: &[(&str, &str)]) -> Finished {
    let files: Vec<_> =
        files.iter().chain([&("s", settings)]).map(|(name, text)| (*name, text.as_bytes())).collect();
    cli(&format!("check -o json -s s {flags}."), &files, "")
}

/// `rule namespace file:fieldLine` for each finding.
fn told(result: &Finished) -> Vec<String> {
    let line = |each: &Value| {
        format!("{} {} {}:{}", each["rule"], each["namespace"], each["file"], each["fieldLine"])
    };
    findings(result).iter().map(|each| line(each).replace('"', "")).collect()
}

fn passed_over(result: &Finished, reason: &str) -> usize {
    yaml(&result.out)["passedOver"].as_array().unwrap().iter().filter(|each| each["reason"] == reason).count()
}

#[test]
fn other_files_are_counted_and_a_broken_manifest_is_an_error() {
    let mut files = vec![
        ("alerts.yaml", "{{ define \"title\" }}\n  [{{ .Status }}]: x\n{{ end }}\n"),
        ("chart/Chart.yaml", "apiVersion: v2\nname: chart"),
        ("chart/ci/a.yaml", "kind: Secret\nextra: {apiVersion: v1}"),
        ("chart/values.yaml", "kind: DaemonSet\nroute: {apiVersion: v1}"),
        ("job.yml", "apiVersion: v1\nkind: Secret\n{% if a %}\ndata:\n  a: {{ a }}\n{% endif %}\n"),
        ("other.yaml", "kind: DaemonSet\nreplicas: 1\n"),
    ];
    let result = tree("", "", &files);
    let counts = ["not-an-object", "chart-file", "template"].map(|reason| passed_over(&result, reason));
    assert_eq!((result.status, counts), (0, [2, 3, 1]), "{result:?}");
    let leak = leak();
    files.push(("chart/examples/leak.yaml", &leak));
    assert_eq!(told(&tree("", "", &files)), ["exposed-key tenant-a ./chart/examples/leak.yaml:7"]);
    files.push(("bad.yaml", "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: '{{ a }}'\n\tb: c\n"));
    assert_eq!(tree("", "", &files).status, 2);
}

#[test]
fn a_placeholder_is_not_judged_and_hides_nothing() {
    let limit = "presets: []\ncertificates: [{allow: {dnsNames: ['*.example.org'], maxDuration: 720h}}]";
    let text = asking("${APP}", "${HOST}") + "    - wrong.test\n  duration: ${LIFE:=24h}\n  isCA: ${CA}\n";
    let result = tree("-n a ", limit, &[("a.yaml", &text)]);
    assert_eq!(
        (told(&result), passed_over(&result, "placeholder")),
        (vec!["certificate-limit a ./a.yaml:10".into()], 1)
    );

    let waiting =
        tls("nats-a-tls", &LEAF).with("/data", json!({"tls.crt": "${CRT}", "tls.key": "<path:kv/a#key>"}));
    assert_eq!(check(&[&waiting], ""), [""; 0]);
    assert!(
        check(&[&waiting.with("/metadata/uid", json!("stored"))], "")
            .contains(&"malformed nats-a-tls".into())
    );
    let beside = yaml(&format!("{}    ${{MORE}}\ndata: {{a: '${{A}}'}}\n", leak()));
    assert_eq!(check(&[&beside], ""), ["exposed-key redis-a-auth"]);
}

#[test]
fn an_object_that_will_be_placed_meets_only_its_siblings() {
    let (a, b) = (asking("a", "a.shop.svc"), asking("b", "b.shop.svc"));
    let deploy = flux("c", "path: ./c, targetNamespace: shop");
    let files = [
        ("a/kustomization.yaml", "resources: [a.yaml]"),
        ("a/a.yaml", &a),
        ("b/kustomization.yaml", "resources: [b.yaml]\nnamespace: shop"),
        ("b/b.yaml", &b.replace("  name: b\n", "  name: b\n  namespace: default\n")),
        ("c.yaml", &deploy),
        ("c/c.yaml", &asking("c", "c.shop.svc")),
    ];
    assert_eq!(told(&tree("", "presets: []", &files)), [""; 0]);
    let result = tree("", OWN_NAMES, &files);
    let doubts = ["a) ./a/a.yaml:9", "b) ./b/b.yaml:10", "c) ./c/c.yaml:9"];
    assert_eq!(
        (result.status, told(&result)),
        (0, doubts.map(|end| format!("unchecked (placed by {end}")).into())
    );

    let siblings = [("kustomization.yaml", "resources: [a.yaml, b.yaml]"), ("a.yaml", &a), ("b.yaml", &b)];
    let conflicts = ["a", "b"].map(|name| format!("secret-conflict (placed by .) ./{name}.yaml:6"));
    assert_eq!(told(&tree("", "presets: []", &siblings)), conflicts);
    let anywhere = "presets: []\ncertificates: [{allow: {dnsNames: ['*.example.org']}}]";
    assert_eq!(tree("", anywhere, &files).status, 1);
}

#[test]
fn templates_maps_and_routes_are_judged() {
    let template =
        object("template.openshift.io/v1", "Template", "t").with("/objects", json!([yaml(&leak())]));
    let map = json!({"redis": {"auth": yaml(&leak())}, "more": [secret("b", &[])]});
    for input in [template, map] {
        assert_eq!(check(&[&input], ""), ["exposed-key redis-a-auth"]);
    }
    let named_as_a_list = object("example.org/v1", "AllowList", "a").with("/items", json!([]));
    assert_eq!(check(&[&named_as_a_list.with("/spec", json!({"key": LEAF.key}))], ""), ["inline-key a"]);
    for (key, expected) in
        [(&LEAF.key, &["inline-key r"][..]), (&OTHER_CA.key, &["inline-key r", "key-mismatch r"])]
    {
        let tls = json!({"tls": {"certificate": LEAF.crt, "key": key}});
        assert_eq!(check(&[&object("route.openshift.io/v1", "Route", "r").with("/spec", tls)], ""), expected);
    }
}

#[test]
fn piped_objects_point_at_their_source() {
    let traced = |files: &[(&str, &[u8])], text: String| told(&cli("check -o json -", files, text));
    let template: (&str, &[u8]) =
        ("shop/templates/a.yaml", b"{{- if .Values.a }}\napiVersion: v1\nkind: Secret\n");
    let helm = format!("---\n# Source: shop/templates/a.yaml\n{}", leak());
    assert_eq!(traced(&[], helm.clone()), ["exposed-key tenant-a shop/templates/a.yaml:1"]);
    assert_eq!(traced(&[template], helm.clone()), ["exposed-key tenant-a shop/templates/a.yaml:3"]);
    let annotated = leak().replace(
        "metadata:\n",
        "metadata:\n  annotations: {config.kubernetes.io/origin: 'path: ../base/a.yaml'}\n",
    );
    let base = format!("# one\n# two\n{}", leak());
    assert_eq!(
        traced(&[("base/a.yaml", base.as_bytes())], annotated),
        ["exposed-key tenant-a base/a.yaml:9"]
    );
    assert_eq!(told(&tree("", "", &[("saved.yaml", &helm)])), ["exposed-key tenant-a ./saved.yaml:9"]);
}

#[test]
#[ignore = "needs kubectl: make test-tools"]
fn each_root_is_a_cluster_and_one_that_fails_stops_no_other() {
    let overlay = |namespace: &str| format!("resources: [../base]\nnamespace: {namespace}\nnamePrefix: x-");
    let result = tree(
        "--kustomize ",
        OWN_NAMES,
        &[
            ("base/kustomization.yaml", "resources: [a.yaml]"),
            ("base/a.yaml", &format!("# a\n{}", asking("a", "a.shop.svc"))),
            ("broken/kustomization.yaml", "resources: [absent.yaml]"),
            ("chart/kustomization.yaml", "helmCharts: [{name: a}]"),
            ("literal/kustomization.yaml", "secretGenerator: [{name: a, literals: [hunter2]}]"),
            (
                "loose.yaml",
                &asking("z", "z.shop.svc").replace("  name: z\n", "  name: z\n  namespace: other\n"),
            ),
            ("odd/kustomization.yaml", "resource: [a.yaml]"),
            ("prod/kustomization.yaml", &overlay("shop")),
            ("qa/kustomization.yaml", &overlay("test")),
            ("staging/kustomization.yaml", &overlay("test")),
        ],
    );
    assert_eq!(
        told(&result),
        ["certificate-limit test ./base/a.yaml:10", "certificate-limit other ./loose.yaml:10"]
    );
    for cause in [
        "./broken/kustomization.yaml: does not render: ",
        "./odd/kustomization.yaml: does not render: invalid Kustomization: json: unknown field `resource`",
        "absent.yaml",
        "--enable-helm",
        "loading KV pairs",
    ] {
        assert!(result.status == 2 && result.err.contains(cause), "{cause}: {}", result.err);
    }
    assert!(!format!("{result:?}").contains("hunter2"), "{result:?}");
}

#[test]
#[ignore = "needs kubectl: make test-tools"]
fn flux_is_followed_to_its_paths() {
    let apps = flux("a", "path: ./apps/a, targetNamespace: shop, postBuild: {substitute: {APP: web}}")
        + "---\n"
        + &flux("b", "path: apps/b, targetNamespace: shop")
        + "---\n"
        + &flux("elsewhere", "path: ./").replace("name: flux-system}, ", "name: other}, ");
    let (first, second) = (asking("a", "${APP}.wrong.svc"), asking("b", "b.shop.svc"));
    let mut files = vec![
        ("clusters/prod/apps.yaml", &*apps),
        ("apps/a/kustomization.yaml", "resources: [a.yaml]"),
        ("apps/a/a.yaml", &first),
        ("apps/b/deep/b.yaml", &second),
    ];
    let expected = [
        "certificate-limit shop ./apps/a/a.yaml:9",
        "secret-conflict shop ./apps/a/a.yaml:6",
        "secret-conflict shop ./apps/b/deep/b.yaml:6",
    ];
    let own = flux("flux-system", "path: ./clusters/prod");
    for is_bootstrapped in [false, true] {
        if is_bootstrapped {
            files.push(("clusters/prod/flux-system/kustomization.yaml", "resources: [sync.yaml]"));
            files.push(("clusters/prod/flux-system/sync.yaml", &own));
        }
        let result = tree("--kustomize ", OWN_NAMES, &files);
        assert_eq!((result.status, told(&result)), (1, expected.map(String::from).into()), "{result:?}");
        assert_eq!(
            (passed_over(&result, "other-repository"), &yaml(&result.out)["summary"]["checked"]),
            (1, &json!(2))
        );
    }
}

#[test]
#[ignore = "needs kubectl: make test-tools"]
fn flux_is_followed_through_a_generated_artifact_and_its_patches_apply() {
    let generator = "apiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\nmetadata: {name: a}\n\
        spec: {artifacts: [{name: flux-system, copy: [{from: '@all/apps/**', to: '@artifact/'}]}]}";
    let patch =
        "{target: {kind: Certificate}, patch: '- {op: add, path: /spec/dnsNames/-, value: wrong.test}'}";
    let deploy = flux("a", &format!("path: ./prod, targetNamespace: shop, patches: [{patch}]"));
    let deploy = deploy.replace("GitRepository", "ExternalArtifact");
    let files =
        [("c/a.yaml", generator), ("c/b.yaml", &deploy), ("apps/prod/a.yaml", &asking("a", "a.shop.svc"))];
    assert_eq!(
        told(&tree("--kustomize ", OWN_NAMES, &files)),
        ["certificate-limit shop ./apps/prod/a.yaml:8"]
    );
}

#[test]
#[ignore = "needs kubectl: make test-tools"]
fn a_rendered_name_that_an_entry_may_miss_is_noted() {
    let files =
        [("kustomization.yaml", "resources: [a.yaml]"), ("a.yaml", &leak().replace("redis-a", "${APP}"))];
    assert!(tree("--kustomize ", "", &files).err.contains("entries may miss 1 object"));
}

#[test]
fn kustomize_is_needed_only_when_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("kustomization.yaml"), "resources: []").unwrap();
    let check = |flags: &[&str]| {
        run(
            Command::new(cli_path()).arg("check").args(flags).arg(folder.path()).env("PATH", folder.path()),
            "",
        )
    };
    assert_eq!(check(&[]).status, 0);
    assert!(check(&["--kustomize"]).err.contains("needs `kustomize` or `kubectl` on PATH"));
}
