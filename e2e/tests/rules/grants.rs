use crate::prelude::*;

fn definition(secrets: &str) -> Value {
    let spec = json!({"application": {"kind": "Postgres"}, "secrets": yaml(secrets)});
    object("cozystack.io/v1alpha1", "ApplicationDefinition", "any").within("").with("/spec", spec)
}

#[test]
fn a_tenants_role_grants_no_key() {
    let role = |rule: &str| {
        let mut full = yaml("{apiGroups: [''], resources: [secrets], verbs: [get]}");
        full.as_object_mut().unwrap().extend(yaml(rule).as_object().unwrap().clone());
        object("rbac.authorization.k8s.io/v1", "Role", "a-dashboard-resources").with("/rules", json!([full]))
    };
    table! {
        "a CA": role("resourceNames: [x, kafka-a-clients-ca]") => "deny granted-key";
        "a leaf, by patch": role("{resourceNames: [nats-a-tls], verbs: [patch]}") => "deny granted-key";
        "Kamaji's other kubeconfig": role("resourceNames: [kubernetes-a-scheduler-kubeconfig]") => "deny granted-key";
        "the admin kubeconfig": role("resourceNames: [kubernetes-a-admin-kubeconfig]") => "admit";
        "trust anchors": role("resourceNames: [kafka-a-clients-ca-cert, postgres-a.tenant-ca]") => "admit";
        "a Service of that name": role("{resourceNames: [nats-a-tls], resources: [services]}") => "admit";
        "another Role": role("resourceNames: [nats-a-tls]").with("/metadata/name", "operator") => "admit";
        "no names": role("resourceNames: []") => "deny granted-all";
        "everything": role("{apiGroups: ['*'], resources: ['*'], verbs: ['*']}") => "deny granted-all";
        "patch on all": role("verbs: [patch]") => "deny granted-all";
        "deletecollection": role("verbs: [deletecollection]") => "deny granted-all";
        "a name whose entry holds elsewhere": role("resourceNames: [nats-a-tls]").within("shop") => "admit";
        "no reading": role("verbs: [create]") => "admit";
        "delete by name": role("{resourceNames: [nats-a-tls], verbs: [delete]}") => "deny granted-key";
        "delete on all": role("verbs: [delete]") => "deny granted-all";
        "a list without a name": role("{resourceNames: [''], verbs: [list]}") => "deny granted-all";
        "running Pods": role("{resources: [pods], verbs: [create]}") => "deny granted-all";
        "seeing Pods": role("resources: [pods, pods/log]") => "admit";
        "entering Pods": role("resources: [pods/exec]") => "warn granted-all";
        "what no Role can grant": role("resources: [nodes/proxy]") => "admit";
    }
    let (everything, entering) = (|| role("resourceNames: []"), || role("resources: [pods/exec]"));
    let wider = || role("verbs: [get, list]");
    table! {
        "it did so before": update(everything(), wider()) => "warn granted-all";
        "its list has become empty": update(role("resourceNames: [password]"), everything()) => "deny granted-all";
        "it only entered Pods": update(entering(), everything()) => "deny granted-all";
    }
    assert!(create(everything()).says().contains("list at least one name under resourceNames"));
}

#[test]
fn a_way_that_takes_two_rules_is_reported_at_the_one_that_lifts_the_check() {
    let rules = "[{apiGroups: ['*'], resources: [rolebindings], verbs: [create]},
        {apiGroups: ['*'], resources: [clusterroles], verbs: [bind], resourceNames: [edit]}]";
    let said = create(role_with("a-dashboard-resources", rules)).says();
    assert!(
        said.starts_with("[granted-all] rules[1]: ") && said.contains("`grant`") && said.lines().count() == 1,
        "{said}"
    );
}

#[test]
fn a_definition_selects_no_key() {
    table! {
        "a CA": definition("include: [{resourceNames: ['{{.kind}}-{{ .name }}-ca']}]") => "deny granted-key";
        "a CA that it excludes": definition("{include: [{resourceNames: ['postgres-{{.name}}-ca']}], exclude: [{resourceNames: ['postgres-{{ .name }}-ca']}]}") => "admit";
        "passwords": definition("include: [{resourceNames: ['postgres-{{ .name }}-credentials']}]") => "admit";
        "a selector": definition("include: [{matchLabels: {a: b}}]") => "admit";
        "an empty item": definition("include: [{}]") => "deny granted-all";
        "an empty list, which selects nothing": definition("include: [{resourceNames: []}]") => "admit";
    }
}

#[test]
fn an_exposure_that_has_lost_its_reason_is_stale() {
    let labelled =
        secret("postgres-a-user", &[]).exposed().label("apps.cozystack.io/application.kind", "Postgres");
    let write = || create(labelled.clone().label("apps.cozystack.io/application.name", "a"));
    let (selecting, silent) =
        (definition("include: [{resourceNames: ['postgres-{{ .name }}-user']}]"), definition("include: []"));
    let excluding =
        definition("{include: [{}], exclude: [{matchExpressions: [{key: a, operator: DoesNotExist}]}]}");
    table! {
        "still selected": write().beside(&[&selecting]) => "admit";
        "no longer": write().beside(&[&silent]) => "warn stale-exposure";
        "excluded": write().beside(&[&excluding]) => "warn stale-exposure";
        "the list is behind": write().beside(&[&selecting]).cached(&[&silent]) => "admit";
        "a template that only Go can run": write().beside(&[&definition("include: [{resourceNames: ['{{ print 1 }}']}]")]) => "admit";
        "no definition": write().beside(&[]) => "warn lookup-failed";
        "look-ups are off": write() => "admit";
    }
    assert_eq!(
        write().beside(&[&silent]).under("rules: {stale-exposure: quarantine}").labels()[TENANT],
        "false"
    );
    let by_stamp = definition("include: [{matchLabels: {a: b}}]");
    let stamping = "{rules: {stale-exposure: quarantine}, stamps: [{match: {names: ['*']}, labels: {a: b}}]}";
    assert_eq!(write().beside(&[&by_stamp]).under(stamping).labels()[TENANT], "true");
}

#[test]
fn a_projection_offers_only_certificates() {
    let projecting = |key: &str| {
        let spec =
            json!({"projections": [{"type": "CACert", "sourceSecretName": "db-ca", "sourceKey": key}]});
        create(object("internal.cozystack.io/v1alpha1", "TenantProjection", "a").with("/spec", spec))
            .under("kinds: [TenantProjection]")
    };
    let source = secret("db-ca", &[("ca.crt", &CA.crt), ("ca.key", &CA.key)]);
    table! {
        "the default field": projecting("").beside(&[&source]) => "admit";
        "the key": projecting("ca.key").beside(&[&source]) => "warn ca-source";
        "a field that is absent": projecting("tls.crt").beside(&[&source]) => "warn ca-source";
        "a Secret that is still to come": projecting("").beside(&[]) => "admit";
        "a refused look-up": projecting("").forbidden() => "warn lookup-failed";
    }
}
