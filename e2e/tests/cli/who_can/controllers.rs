//! The way `deputy` through controllers that are rows of data, and `open-way`.

use super::*;

const KUSTOMIZE: &str = "create kustomizations.kustomize.toolkit.fluxcd.io";
const APPLY: &str = "create applications.argoproj.io";

/// A controller whose account is a trusted `cluster-admin`.
fn controller(namespace: &str, image: &str, more: &str) -> Vec<Value> {
    let spec = yaml(&format!(
        "{{serviceAccountName: manager, containers: [{{name: manager, image: '{image}', {more}}}]}}"
    ));
    let account = format!("ServiceAccount/{namespace}/manager");
    vec![
        deployment("controller", "{}").with("/spec/template/spec", spec).within(namespace),
        cluster_role_binding(namespace, "ClusterRole/cluster-admin", &[&account]),
    ]
}

fn flux(args: &str) -> Vec<Value> {
    controller("flux", "example.org:5000/kustomize-controller:v1", &format!("args: [{args}]"))
}

/// `rule name` of each finding.
fn found(objects: &[Value]) -> Vec<String> {
    let settings = SETTINGS.replacen('{', "{trusted: ['ServiceAccount/*/manager'], ", 1);
    check(&with_key(objects).iter().collect::<Vec<_>>(), &settings)
}

fn eve(namespace: &str, may: &str) -> Vec<Value> {
    grant("writes", namespace, "User/eve", may)
}

#[test]
fn flux_gives_its_own_rights_unless_a_flag_says_otherwise() {
    let locked = "--default-service-account=default";
    for (args, namespace, expected) in [
        ("", "shop", "open-way controller"),
        ("--default-service-account=", "shop", "open-way controller"),
        (locked, "shop", ""),
        ("--default-service-account, default", "shop", ""),
        ("--watch-all-namespaces=false", "shop", ""),
        ("--watch-all-namespaces=false, --watch-all-namespaces", "shop", "open-way controller"),
        ("--watch-all-namespaces=false", "flux", "key-reach writes"),
        ("--watch-all-namespaces=false", "pki", ""),
        (locked, "flux", "key-reach writes"),
        (locked, "pki", "key-reach writes"),
        (locked, "", "key-reach writes"),
    ] {
        let objects = [flux(args), eve(namespace, KUSTOMIZE)].concat();
        assert_eq!(found(&objects).join(", "), expected, "{args} in {namespace}");
        assert_eq!(ways("User/eve", &objects).join(" "), if expected.is_empty() { "" } else { "deputy" });
    }
}

#[test]
fn one_setting_is_one_finding_and_hides_no_other_way() {
    let objects = [
        flux(""),
        grant("a", "a", "ServiceAccount/a/ci", KUSTOMIZE),
        grant("runs", "a", "Group/a", "create pods"),
        grant("b", "b", "Group/b", KUSTOMIZE),
        grant("reads", "pki", "Group/b", "get secrets"),
    ]
    .concat();
    assert_eq!(found(&objects), ["open-way controller", "key-reach reads"]);
    let open = reported(&objects, SETTINGS).into_iter().find(|each| each["rule"] == "open-way").unwrap();
    let message = open["message"].as_str().unwrap();
    assert!(
        message.starts_with("lets 3 subjects") && message.ends_with("--default-service-account"),
        "{message}"
    );
}

#[test]
fn an_old_replica_set_does_not_speak_for_its_deployment() {
    let old = flux("")
        .remove(0)
        .with("/kind", "ReplicaSet")
        .with("/metadata/ownerReferences", yaml("[{kind: Deployment}]"));
    assert_eq!(
        found(&[flux("--default-service-account=x"), vec![old], eve("shop", KUSTOMIZE)].concat()),
        NONE
    );
}

#[test]
fn a_cycle_of_deputies_ends() {
    let account = |namespace| format!("ServiceAccount/{namespace}/manager");
    let objects = [
        vec![flux("").remove(0), flux("").remove(0).within("other")],
        grant("there", "a", &account("flux"), KUSTOMIZE),
        grant("back", "b", &account("other"), KUSTOMIZE),
        grant("reads", "pki", &account("flux"), "get secrets"),
        eve("shop", KUSTOMIZE),
    ];
    assert_eq!(ways("User/eve", &objects.concat()), ["deputy"]);
}

fn argo(config: &str, projects: &[(&str, &str)]) -> Vec<Value> {
    let env = "env: [{name: ARGOCD_APPLICATION_NAMESPACES, valueFrom: {configMapKeyRef: {name: argocd-cm, key: namespaces}}}]";
    let mut objects =
        controller("argo", "argocd", &format!("args: [/bin/argocd-application-controller], {env}"));
    objects.push(object("v1", "ConfigMap", "argocd-cm").with("/data", yaml(config)).within("argo"));
    for (name, spec) in projects {
        objects.push(
            object("argoproj.io/v1alpha1", "AppProject", name).with("/spec", yaml(spec)).within("argo"),
        );
    }
    objects
}

#[test]
fn an_application_in_argos_namespace_may_name_any_project() {
    let is_found = |projects: &[(&str, &str)], may| {
        !found(&[argo("{}", projects), eve("argo", may)].concat()).is_empty()
    };
    assert!(is_found(&[], APPLY) && is_found(&[], "create applicationsets.argoproj.io"));
    for (spec, expected) in [
        ("destinations: []", false),
        ("destinations: [{server: '*', namespace: shop}]", false),
        ("destinations: [{server: '*', namespace: 'p*'}]", true),
        ("destinations: [{name: in-cluster, namespace: pki}]", true),
        ("destinations: [{server: 'https://other.example.org', namespace: '*'}]", false),
        ("destinations: [{server: '*', namespace: argo}]", true),
        ("destinations: [{server: '*', namespace: '!pki'}]", true),
        (
            "destinations: [{server: '*', namespace: 'p*'}, {server: '*', namespace: '!{pki,argo,kube-*}'}]",
            false,
        ),
        (
            "{destinations: [{server: '*', namespace: pki}], namespaceResourceWhitelist: [{group: '', kind: Service}]}",
            false,
        ),
        (
            "{destinations: [{server: '*', namespace: shop}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}",
            true,
        ),
        (
            "{destinations: [{server: '*', namespace: shop}], clusterResourceWhitelist: [{group: '', kind: Namespace}]}",
            false,
        ),
    ] {
        assert_eq!(is_found(&[("default", spec)], APPLY), expected, "{spec}");
    }
    let closed = [("default", "destinations: []")];
    assert!(is_found(&closed, "create applications.argoproj.io; patch appprojects.argoproj.io"));
    assert!(!is_found(&closed, "patch appprojects.argoproj.io"));
}

#[test]
fn an_application_elsewhere_needs_the_flag_and_a_project_that_admits_it() {
    let impersonating = "{namespaces: '*', application.sync.impersonation.enabled: 'true'";
    for (config, sources, account, expected) in [
        ("namespaces: 'a, team-*'", "team-a", "x", "open-way teams"),
        ("namespaces: '/^team-.$/'", "'*'", "x", "open-way teams"),
        ("namespaces: '/^(?!team-b).*/'", "'*'", "x", "open-way teams"),
        ("namespaces: other", "'*'", "x", ""),
        ("{}", "'*'", "x", ""),
        ("namespaces: '*'", "team-b", "x", ""),
        (&format!("{impersonating}}}"), "team-a", "x", ""),
        (&format!("{impersonating}}}"), "team-a", "argo:manager", "open-way teams"),
        (
            &format!("{impersonating}, application.sync.impersonation.enforced: 'false'}}"),
            "team-a",
            "x",
            "open-way teams",
        ),
    ] {
        let to = "server: '*', namespace: pki";
        let spec = format!(
            "{{sourceNamespaces: [{sources}], destinations: [{{{to}}}],
              destinationServiceAccounts: [{{{to}, defaultServiceAccount: '{account}'}}]}}"
        );
        let objects = [argo(config, &[("teams", &spec)]), eve("team-a", APPLY)].concat();
        assert_eq!(found(&objects).join(", "), expected, "{config} {sources} {account}");
    }
}

#[test]
fn the_csi_driver_gets_a_pod_a_signature() {
    let issuer =
        object("cert-manager.io/v1", "ClusterIssuer", "corp").with("/spec/ca/secretName", "ca").within("");
    let runs = [vec![issuer], eve("shop", "create jobs.batch")].concat();
    let beside = |more: &[Value]| ways("User/eve", &[&runs, more].concat());
    let driver = |args| controller("csi", "cert-manager-csi-driver", &format!("args: [{args}]"));
    assert_eq!(beside(&[]), NONE);
    assert_eq!(
        beside(&[object("storage.k8s.io/v1", "CSIDriver", "csi.cert-manager.io").within("")]),
        ["issuer"]
    );
    assert_eq!(beside(&driver("--use-token-request=false")), ["issuer"]);
    assert_eq!(beside(&driver("--use-token-request")), NONE);
    let asks = grant("asks", "shop", "ServiceAccount/shop/app", "create certificaterequests.cert-manager.io");
    assert_eq!(beside(&[driver("--use-token-request"), asks].concat()), ["issuer"]);
}

#[test]
fn a_deputy_that_is_not_followed_is_named_with_its_writers() {
    let not_followed = |objects: &[Value]| yaml(&who_can("-o json", objects))["notFollowed"].clone();
    let restores = "create restores.velero.io";
    let velero = [
        vec![controller("velero", "velero/velero:v1", "").remove(0)],
        eve("velero", restores),
        grant("a", "a", "Group/a", restores),
    ]
    .concat();
    assert_eq!(
        not_followed(&velero),
        yaml("[{name: Velero, through: Deployment/velero/controller, subjects: [User/eve]}]")
    );
    assert!(who_can("-o text", &velero).contains("Velero: User/eve"));
    assert!(
        cli("check -s s -o json -", &[("s", SETTINGS.as_bytes())], json!(with_key(&velero)).to_string())
            .out
            .contains("Velero")
    );

    let without_its_controller = object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps");
    assert_eq!(
        not_followed(&[vec![without_its_controller], eve("shop", KUSTOMIZE)].concat())[0]["subjects"],
        json!(["User/eve"])
    );
    assert_eq!(not_followed(&eve("shop", KUSTOMIZE)), json!([]));
}

#[test]
fn settings_add_a_deputy() {
    let under = |gives: &str, namespace| {
        let row = format!(
            "{{name: runner, containers: ['*/runner'], resources: [tasks.example.org], gives: {gives}}}"
        );
        let settings = SETTINGS.replacen(
            '{',
            &format!("{{deputies: [{row}], trusted: [ServiceAccount/ops/manager], "),
            1,
        );
        let objects = with_key(
            &[controller("ops", "example.org/runner", ""), eve(namespace, "create tasks.example.org")]
                .concat(),
        );
        check(&objects.iter().collect::<Vec<_>>(), &settings)
    };
    assert_eq!(under("account", "shop"), ["open-way controller"]);
    assert_eq!(under("namespace", "shop"), NONE);
    assert_eq!(under("namespace", "pki"), ["key-reach writes"]);
}
