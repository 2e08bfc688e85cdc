//! A root's rotation from end to end: `impact`'s plan, and what `check` says on the way.

use pki_contract_e2e::csr::pin;
use pki_contract_e2e::objects::pod;
use pki_contract_e2e::process::Finished;

use super::*;

/// Which roots are in the Bundle's source and in its copies, which one signs, and which signed each leaf.
fn cluster(
    source: &[&Identity],
    copies: &[&Identity],
    signer: &Identity,
    signed: [&Identity; 2],
) -> Vec<Value> {
    let trusting = deployment("client", "volumes: [{name: v, configMap: {name: roots}}]").within("a");
    let mut objects = vec![
        bundle("[{configMap: {name: source, key: ca.crt}}]"),
        config_map("source", source).within("cert-manager"),
        bundle_copy("a", copies),
        bundle_copy("b", copies),
        trusting,
        mounting("server", "one"),
        ingress("two.example.org", "two"),
    ];
    objects.extend(local(signer));
    for (name, root) in ["one", "two"].into_iter().zip(signed) {
        objects.extend(issued(name, &leaf(&format!("{name}.example.org"), root), root));
    }
    objects
}

fn impact(line: &str, objects: &[Value]) -> Finished {
    cli(&format!("impact {line} -"), &[], json!(objects).to_string())
}

fn plan(line: &str, objects: &[Value]) -> (Value, i32) {
    let result = impact(&format!("{line} -o json"), objects);
    (serde_json::from_str(&result.out).unwrap_or_else(|_| panic!("{result:?}")), result.status)
}

/// `action: Kind/name ...` for each step.
fn steps(plan: &Value) -> Vec<String> {
    let step = |step: &Value| {
        let items = step["items"].as_array().unwrap().iter();
        let names: Vec<_> =
            items.map(|item| format!("{}/{}", item["place"]["kind"], item["place"]["name"])).collect();
        format!("{}: {}", step["action"], names.join(" ")).replace('"', "")
    };
    plan["steps"].as_array().unwrap().iter().map(step).collect()
}

#[test]
fn the_plan_names_what_to_edit_in_the_order_that_causes_no_outage() {
    let old = root(1);
    let (plan, status) = plan("tenant-acme/ca", &cluster(&[&old], &[&old], &old, [&old; 2]));
    let expected = [
        "trust: ConfigMap/source",
        "wait: Bundle/roots Deployment/client",
        "switch: Secret/ca",
        "reissue: Secret/one Secret/two",
        "restart: Deployment/server Ingress/web",
        "remove: ConfigMap/source",
    ];
    assert_eq!((steps(&plan), status), (expected.map(String::from).to_vec(), 0));
    assert_eq!(
        [&plan["steps"][0]["items"][0]["via"]["kind"], &plan["mayRemove"]],
        [&json!("Bundle"), &Value::Null]
    );
}

#[test]
fn no_step_of_a_sound_rotation_has_a_finding_and_the_plan_follows_it() {
    let (old, new) = (&root(1), &root(2));
    let both = &[old, new];
    // For each step: done, to do, or not to be seen.
    for (objects, states) in [
        (cluster(&[old], &[old], old, [old, old]), "------"),
        (cluster(both, &[old], old, [old, old]), "+-----"),
        (cluster(both, both, old, [old, old]), "+?----"),
        (cluster(both, both, new, [old, old]), "+?+---"),
        (cluster(both, both, new, [new, old]), "+?+---"),
        (cluster(both, both, new, [new, new]), "+?++?-"),
        (cluster(&[new], both, new, [new, new]), "+?++?+"),
    ] {
        assert_eq!(found_in_whole(&objects), NONE, "{states}");
        let objects = with(&objects, [tls("next", new).within("spare")]);
        let (plan, status) = plan(&format!("{} --to {}", pin(old), pin(new)), &objects);
        let state = |step: &Value| step["done"].as_bool().map_or('?', |done| if done { '+' } else { '-' });
        assert_eq!(plan["steps"].as_array().unwrap().iter().map(state).collect::<String>(), states);
        let may_remove = states.starts_with("+?++");
        assert_eq!((&plan["mayRemove"], status), (&json!(may_remove), i32::from(!may_remove)), "{states}");
    }
}

#[test]
fn each_step_out_of_turn_has_one() {
    let (old, new) = (&root(1), &root(2));
    let (both, stale) = (&[old, new], "stale-certificate Certificate/two");
    let switched_first = found(&cluster(&[old], &[old], new, [new, old]));
    assert_eq!(switched_first, [stale, "untrusted-certificate ConfigMap/source"]);
    assert_eq!(found(&cluster(both, &[old], new, [new, old])), ["untrusted-certificate ConfigMap/roots"]);
    assert_eq!(found(&cluster(&[new], &[new], new, [new, old])), [stale]);
}

#[test]
fn a_bundle_is_the_union_of_its_sources() {
    let (old, new) = (&root(1), &root(2));
    let mut objects = cluster(&[old], &[old, new], new, [new, old]);
    objects[0] =
        bundle(&format!("[{{configMap: {{name: source, key: ca.crt}}}}, {{inLine: {}}}]", json!(new.crt)));
    assert_eq!(found(&objects), NONE);
    objects[0] = bundle("[{configMap: {selector: {matchLabels: {root: 'yes'}}, includeAllKeys: true}}]");
    objects[1] = objects[1].clone().label("root", "yes");
    assert_eq!(found(&objects), ["untrusted-certificate ConfigMap/source"]);
    objects.push(config_map("second", &[new]).label("root", "yes").within("cert-manager"));
    assert_eq!(found(&objects), NONE);
}

#[test]
fn two_roots_in_one_object_are_never_merged() {
    let (old, new) = (&root(1), &root(2));
    let objects = cluster(&[old, new], &[old, new], new, [new, old]);
    let refusal = impact("cert-manager/source", &objects);
    assert!(
        refusal.status == 2 && refusal.err.contains(&pin(old)) && refusal.err.contains(&pin(new)),
        "{refusal:?}"
    );
    assert_eq!(steps(&plan(&pin(old), &objects).0)[3], "reissue: Secret/two");
    assert_eq!(plan("cert-manager/source --to tenant-acme/ca", &objects).0["pin"], pin(old));
    for line in ["tenant-acme/ca --to tenant-acme/ca", "tenant-acme/one", "tenant-acme/absent", &pin(&CA)] {
        assert_eq!(impact(line, &objects).status, 2, "{line}");
    }
}

#[test]
fn the_text_answers_whether_the_old_root_may_go() {
    let (old, new) = (&root(1), &root(2));
    let said = |last| {
        impact(
            "cert-manager/source --to tenant-acme/ca",
            &cluster(&[old, new], &[old, new], new, [new, last]),
        )
        .out
    };
    let early = said(old);
    assert!(early.contains("to do    Secret tenant-acme/two, for Certificate tenant-acme/two (cmctl renew -n tenant-acme two)"), "{early}");
    assert!(early.ends_with("Do not remove the old CA yet.\n") && early.contains("sidecars"), "{early}");
    assert!(said(new).contains("You may remove the old CA"));
}

#[test]
fn a_pod_that_cannot_reload_holds_the_rotation_up() {
    let (old, new) = (&root(1), &root(2));
    let spec = "{volumes: [{name: v, secret: {secretName: one}}], containers: [{volumeMounts: [{name: v, subPath: tls.crt}]}]}";
    for (created, status) in [("2020-01-01T00:00:00Z", 1), ("2099-01-01T00:00:00Z", 0)] {
        let running = pod("app", spec).with("/metadata/creationTimestamp", created);
        let objects = with(&cluster(&[old, new], &[old, new], new, [new, new]), [running]);
        assert_eq!(impact("cert-manager/source --to tenant-acme/ca", &objects).status, status);
    }
}

#[test]
fn a_rotation_touches_what_depends_on_the_ca_and_no_more() {
    let (intermediate, other) = (Spec::ca("intermediate").signed_by(&CA), root(1));
    let owned = |object: Value, kind: &str| {
        object.with("/metadata/ownerReferences", json!([{"kind": kind, "name": "app"}]))
    };
    let more = [
        tls("intermediate", &intermediate),
        tls("web", &leaf("web.example.org", &intermediate)),
        config_map("trust", &[&CA]),
        tls("db-ca", &other),
        tls("db", &leaf("db", &other)),
        mounting("web", "web"),
        mounting("db", "db"),
        gateway("web.example.org", "[{name: web}]"),
        // A webhook has added this volume, so only the Pod has it.
        deployment("app", "{}"),
        owned(deployment("app", "{}").with("/kind", "ReplicaSet"), "Deployment"),
        owned(pod("app-x", "volumes: [{name: v, configMap: {name: trust}}]"), "ReplicaSet"),
    ];
    let objects = with(&local(&CA), more);
    let (by_key, _) = plan("tenant-acme/ca", &objects);
    let names = |list: &str| {
        by_key[list].as_array().unwrap().iter().map(|place| place["name"].clone()).collect::<Value>()
    };
    let lists = ["signed", "signedBelow", "issuers", "bundles", "workloads", "servers"].map(names);
    assert_eq!(
        json!(lists),
        json!([["intermediate"], ["web"], ["local"], ["trust"], ["web", "app"], ["front"]])
    );
    assert_eq!(steps(&by_key)[2], "switch: Secret/ca Secret/intermediate");
    let (by_certificate, _) = plan("tenant-acme/trust", &objects);
    assert_eq!((&by_certificate["key"][0]["name"], &by_certificate["keyCopies"]), (&json!("ca"), &json!([])));
}

#[test]
fn a_pod_with_the_roots_in_its_spec_is_restarted_and_not_edited() {
    let (old, new) = (&root(1), &root(2));
    let meshed =
        pod("meshed", &format!("containers: [{{env: [{{name: ROOTS, value: {}}}]}}]", json!(old.crt)))
            .with("/metadata/ownerReferences", json!([{"kind": "ReplicaSet", "name": "app"}]));
    let after = |more: Value| {
        plan(
            "cert-manager/source --to tenant-acme/ca",
            &with(&cluster(&[old, new], &[old, new], new, [new, new]), [more]),
        )
    };
    let (running, status) = after(meshed.clone());
    assert_eq!(
        steps(&running)[..2],
        ["trust: ConfigMap/source", "wait: Bundle/roots Deployment/client Pod/meshed"]
    );
    assert_eq!((status, after(meshed.with("/status/phase", "Succeeded")).1), (1, 0));
}

#[test]
fn what_is_only_left_over_does_not_hold_the_rotation_up() {
    let (old, new) = (&root(1), &root(2));
    let left = [config_map("kept", &[old]), tls("issuing", &Spec::ca("issuing").signed_by(old))];
    let objects = with(&cluster(&[old, new], &[old, new], new, [new, new]), left);
    let status = |more| impact("tenant-acme/kept --to tenant-acme/ca", &with(&objects, more)).status;
    let trusting = deployment("app", "volumes: [{name: v, configMap: {name: kept}}]");
    assert_eq!([None, Some(mounting("signer", "issuing")), Some(trusting)].map(status), [0, 1, 1]);
}

#[test]
fn an_injected_ca_bundle_follows_its_certificate() {
    let injected = webhook(&CA.crt, "{}").annotate("cert-manager.io/inject-ca-from", "tenant-acme/tls");
    let objects = with(&with(&local(&CA), issued("tls", &leaf(GATE, &CA), &CA)), [injected]);
    let steps = steps(&plan("tenant-acme/ca", &objects).0);
    assert_eq!(
        [&steps[0], &steps[3]],
        ["trust: ", "reissue: Secret/tls ValidatingWebhookConfiguration/gate"]
    );
}
