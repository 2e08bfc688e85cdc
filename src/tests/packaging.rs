//! Generates what the module's metadata and Artifact Hub's file repeat, and holds the versions together.

use serde_json::{Value, json};

use super::{assert_generated, plan, read, yaml};
use crate::resource::Kind;

const METADATA: &str = "policy-metadata.yml";
const PACKAGE: &str = "artifacthub-pkg.yml";
/// What stands above this line of the metadata is written by hand.
const MARK: &str = "# Generated from the rule registry by `make generated`, from here on.\n";

fn metadata() -> String {
    let file = read(METADATA);
    let (by_hand, _) = file.split_once(MARK).unwrap();
    let rule = |kind: Kind| {
        let (group, version, plural) = (kind.group(), kind.version(), kind.plural());
        format!(
            "  - {{apiGroups: [{group:?}], apiVersions: [{version}], resources: [{plural}], operations: [CREATE, UPDATE]}}\n"
        )
    };
    let resource =
        |kind: Kind| format!("  - {{apiVersion: {}, kind: {}}}\n", kind.api_version(), kind.name());
    let rules: String = plan::kinds_of("gate").into_iter().map(rule).collect();
    let mut looked_up = Vec::from_iter(plan::looked_up_kinds());
    // The order that kwctl writes them in.
    looked_up.sort_by_key(|kind| (kind.api_version(), kind.name()));
    let resources: String = looked_up.into_iter().map(resource).collect();
    format!(
        "{by_hand}{MARK}\
        # Without the guard's kinds: `kwctl scaffold manifest` makes one policy of these, and it fails closed.\n\
        rules:\n{rules}\
        # Read only as far as the settings need, and all but roles only with `lookups: true`.\n\
        contextAwareResources:\n{resources}"
    )
}

/// In place of kwctl's text, whose one policy would fail closed over kube-system and miss later mutations.
fn install_text(source: &str, module: &str) -> String {
    format!(
        "\
Install with the Helm chart. It sets up the policies that this module needs, keeps `kube-system` out of
their reach, and with these values only warns:
```console
git clone {source} pki-contract
helm upgrade --install pki-contract pki-contract/deploy/chart \\
  --set module=registry://{module} \\
  --set settings.warnOnly=true
```
Then follow `docs/operations.md` to choose settings and to start denying. Do not use
`kwctl scaffold manifest`: its single policy would block `kube-system` whenever policy-server is down.
"
    )
}

/// The fields are those of `kwctl scaffold artifacthub`; `make test-kwctl` compares them.
fn package() -> String {
    let metadata = yaml(&metadata());
    let hub = |name: &str| metadata["annotations"][format!("io.artifacthub.{name}")].as_str().unwrap();
    let own = |name: &str| metadata["annotations"][format!("io.kubewarden.policy.{name}")].as_str().unwrap();
    let embedded = |field: &str| yaml_serde::to_string(&metadata[field]).unwrap();
    let module = format!("{}:v{}", own("ociUrl"), own("version"));
    let package = json!({
        "version": own("version"),
        "name": own("title"),
        "displayName": hub("displayName"),
        "createdAt": yaml(&read(PACKAGE))["createdAt"],
        "description": own("description"),
        "license": own("license"),
        "homeURL": own("url"),
        "containersImages": [{"name": "policy", "image": module}],
        "keywords": hub("keywords").split(", ").collect::<Value>(),
        "links": [{"name": "source", "url": own("source")}],
        "install": install_text(own("source"), &module),
        "provider": {"name": own("title")},
        "recommendations": [{"url": "https://artifacthub.io/packages/helm/kubewarden/kubewarden-controller"}],
        "annotations": {
            "kubewarden/contextAwareResources": embedded("contextAwareResources"),
            "kubewarden/mutation": metadata["mutating"].to_string(),
            "kubewarden/questions-ui": read("questions-ui.yml"),
            "kubewarden/resources": hub("resources"),
            "kubewarden/rules": embedded("rules"),
        },
    });
    let header =
        "# Generated from policy-metadata.yml and questions-ui.yml by `make generated`, but for createdAt.";
    format!("{header}\n{}", yaml_serde::to_string(&package).unwrap())
}

#[test]
fn the_generated_metadata_and_package_are_current() {
    assert_generated(METADATA, &metadata());
    assert_generated(PACKAGE, &package());
}

#[test]
fn the_module_and_the_chart_have_the_crates_version() {
    let [metadata, chart] = [METADATA, "deploy/chart/Chart.yaml"].map(|path| yaml(&read(path)));
    assert_eq!(
        [&metadata["annotations"]["io.kubewarden.policy.version"], &chart["version"], &chart["appVersion"]],
        [env!("CARGO_PKG_VERSION"); 3]
    );
    let module = yaml(&read("deploy/chart/values.yaml"))["module"].clone();
    assert!(module.as_str().unwrap().ends_with(concat!(":v", env!("CARGO_PKG_VERSION"))), "{module}");
}

#[test]
fn each_question_has_a_valid_default() {
    for question in yaml(&read("questions-ui.yml"))["questions"].as_array().unwrap() {
        let path = question["variable"].as_str().unwrap();
        let settings = path.rsplit('.').fold(question["default"].clone(), |value, key| json!({key: value}));
        assert_eq!(crate::validate_settings(&settings.to_string()), Ok(()));
    }
}
