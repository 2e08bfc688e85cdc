//! The way `copy`.

use super::*;

#[test]
fn who_gets_another_object_with_the_key_gets_the_key() {
    let in_a_secret = tls("copy", &CA).within("shop");
    let in_a_config_map = object("v1", "ConfigMap", "copy").with("/data/key", &*CA.key).within("shop");
    let in_values = object("example.org/v1", "Proxy", "copy").with("/spec/key", &*CA.key).within("shop");
    for (copy, may, is_a_way) in [
        (&in_a_secret, "get secrets", true),
        (&in_a_secret, "get secrets copy", true),
        (&in_a_secret, "create pods", true),
        (&in_a_secret, "get secrets other", false),
        (&in_a_config_map, "list configmaps", true),
        (&in_a_config_map, "get secrets", false),
        (&in_values, "get proxies.example.org", true),
        (&in_values, "get configmaps", false),
    ] {
        let objects = [vec![copy.clone()], grant("reads", "shop", "Group/shop", may)].concat();
        let last_steps: Vec<_> = access(&objects)
            .iter()
            .map(|each| json!([each["way"], each["through"].as_array().unwrap().last()]))
            .collect();
        let expected = json!(["copy", format!("{}/shop/copy", copy["kind"].as_str().unwrap())]);
        assert_eq!(last_steps, Vec::from_iter(is_a_way.then_some(expected)), "{may}");
        // The finding is the copy, not each of its readers.
        assert!(!findings(&objects).contains(&"key-reach reads".into()), "{may}");
    }
}

#[test]
fn who_can_act_as_a_copys_reader_gets_it_too() {
    let objects = [
        vec![tls("copy", &CA).within("shop")],
        grant("reads", "shop", "ServiceAccount/ci/a", "get secrets"),
        grant("runs", "ci", "User/eve", "create pods"),
    ];
    assert_eq!(ways("User/eve", &objects.concat()), ["copy"]);
}

#[test]
fn a_helm_release_is_named_only_to_one_who_gets_nothing_else() {
    let name = "sh.helm.release.v1.ca.v1";
    let release = secret(name, &[("release", &CA.key)]).with("/type", "helm.sh/release.v1").within("pki");
    let keys = |may: &str| {
        let objects = [vec![release.clone()], grant("reads", "pki", "User/eve", may)].concat();
        reported(&objects, SETTINGS).into_iter().find(|each| each["rule"] == "key-reach").unwrap()["about"]["keys"].clone()
    };
    assert_eq!(keys("get secrets"), json!(["pki/ca"]));
    assert_eq!(keys(&format!("get secrets {name}")), json!([format!("pki/{name}")]));
}
