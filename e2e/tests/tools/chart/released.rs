//! Values that were written for a released chart keep their meaning.

use pki_contract_e2e::objects::yaml;
use pki_contract_e2e::project;
use serde_json::json;

use super::{POLICY, find, render_with};

fn values_file(name: &str) -> String {
    format!("-f {}", project("e2e/tests/tools/released").join(name).display())
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn the_released_defaults_give_the_same_policies_with_the_same_settings() {
    let objects = render_with(&["chart/values.yaml", "installed.yaml"].map(values_file).join(" "), "");
    let released =
        include_str!("../released/chart/templates/rendered.yaml").replace("{{ quote .Values.module }}", "");
    let released = Vec::from_iter(released.split("\n---").map(yaml));
    for name in ["-labeller", "-gate", "-guard"] {
        let [now, then] = [&objects, &released].map(|objects| &find(objects, POLICY, name)["spec"]);
        for field in
            ["settings", "policyServer", "mutating", "failurePolicy", "timeoutSeconds", "namespaceSelector"]
        {
            assert!(now[field] == then[field] && !now[field].is_null(), "{name} {field}");
        }
    }
}

#[test]
#[ignore = "needs helm: make test-chart"]
fn every_released_value_still_takes_effect() {
    let objects = render_with(&values_file("every-value.yaml"), "");
    let gate = &find(&objects, POLICY, "-gate")["spec"];
    let scope = "[{key: kubernetes.io/metadata.name, operator: NotIn, values: [ci]},
        {key: cozystack.io/system, operator: NotIn, values: ['true']}, {key: team, operator: Exists}]";
    assert_eq!(gate["namespaceSelector"]["matchExpressions"], yaml(scope));
    assert_eq!([&gate["timeoutSeconds"], &gate["timeoutEvalSeconds"]], [9, 8]);
    let server = &find(&objects, "PolicyServer", "")["spec"];
    for (field, value) in
        yaml(include_str!("../released/every-value.yaml"))["policyServer"]["dedicated"].as_object().unwrap()
    {
        assert!(field == "enabled" || server[field] == *value, "{field}");
    }
    let scanner = json!([{"kind": "ServiceAccount", "name": "scanner", "namespace": "policies"}]);
    assert_eq!(find(&objects, "ClusterRoleBinding", "-audit-scanner")["subjects"], scanner);
}
