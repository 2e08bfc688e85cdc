//! `impact`.

use pki_contract_e2e::objects::deployment;

use super::*;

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
