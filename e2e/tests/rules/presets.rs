use crate::prelude::*;

#[test]
fn cozystack_only_warns_for_the_engines_on_trial() {
    let granting = |name: &str| {
        let rules =
            format!("[{{apiGroups: [''], resources: [secrets], verbs: [get], resourceNames: [{name}]}}]");
        create(role_with("a-dashboard-resources", &rules))
    };
    let on_trial = "harbor-a-db-ca grafana-db-ca alerta-db-server seaweedfs-db-replication vpn-a-vpn-tls \
                    computeplane-cluster-ca computeplane-cluster-talos-ca computeplane-cluster-admin-kubeconfig";
    for name in on_trial.split_whitespace() {
        assert_eq!(granting(name).outcome(), "warn granted-key", "{name}");
        assert_eq!(
            granting(name).under("rules: {granted-key: deny}").outcome(),
            "deny granted-key",
            "{name}"
        );
    }
    let by = |account: &str, object| create(object).by(&format!("system:serviceaccount:{account}"));
    table! {
        "Harbor's database CA": by("cozy-postgres-operator:postgres-operator-cloudnative-pg", tls("harbor-a-db-ca", &CA)) => "admit";
        "ComputePlane's CA": by("cozy-kamaji:kamaji-controller-manager", tls("computeplane-cluster-ca", &CA)) => "admit";
        "the VPN's certificate": by("cozy-fluxcd:flux", tls("vpn-a-vpn-tls", &LEAF)) => "admit";
        "the keyless OIDC kubeconfig": granting("computeplane-cluster-oidc-kubeconfig") => "admit";
        "a leaf as a CA": tls("grafana-db-ca", &LEAF) => "warn wrong-role";
        "an exposed key needs no entry to be denied": tls("grafana-db-ca", &CA).exposed() => "deny exposed-key";
        "nor does a broken TLS Secret": tls("vpn-a-vpn-tls", &LEAF).field("tls.key", &CA.key) => "deny key-mismatch";
    }
}

#[test]
fn hypershift_holds_each_leaf_to_its_trust_domain() {
    for (signer, name, usage, leaves) in [
        ("root-ca", "root-ca", SERVER, "kas-server-crt mcs-crt ingress-crt cluster-image-registry-operator"),
        ("etcd-signer", "etcd-signer", CLIENT, "etcd-client-tls etcd-peer-tls etcd-events-server-tls"),
        ("etcd-metrics-signer", "etcd-metrics-signer", CLIENT, "etcd-metrics-client-tls"),
        ("konnectivity-signer", "konnectivity-signer", SERVER, "konnectivity-cluster"),
        ("aggregator-client-signer", "aggregator-signer", CLIENT, "kas-aggregator-crt"),
        ("kube-control-plane-signer", "kube-control-plane-signer", CLIENT, "kube-controller-manager"),
        (
            "kube-apiserver-to-kubelet-signer",
            "kube-apiserver-to-kubelet-signer",
            CLIENT,
            "kas-kubelet-client-crt",
        ),
        ("system-admin-signer", "admin-kubeconfig-signer", CLIENT, "system-admin-client"),
        ("hcco-signer", "hcco-signer", CLIENT, "hcco-client"),
        ("cluster-signer-ca", "kube-csr-signer", CLIENT, "metrics-client a-service-account-kubeconfig"),
        ("ignition-server-ca-cert", "ignition-root-ca", SERVER, "ignition-server-serving-cert"),
        ("metrics-proxy-ca-cert", "metrics-proxy-ca", SERVER, "metrics-proxy-serving-cert"),
        ("endpoint-resolver-ca", "endpoint-resolver-ca", SERVER, "endpoint-resolver-serving-cert"),
    ] {
        let [ca, twin] = [0, 1].map(|seed| Spec { seed, ..Spec::ca(name) }.self_signed());
        let (spec, other_usage) = (Spec::leaf("c").days(-1, 364), [SERVER + CLIENT - usage]);
        let issued = [
            spec.signed_by(&ca),
            spec.signed_by(&CA),
            spec.signed_by(&twin),
            Spec { usages: &other_usage, ..spec }.signed_by(&ca),
        ];
        for leaf in leaves.split(' ') {
            let outcomes = issued.each_ref().map(|identity| {
                create(tls(leaf, identity))
                    .under("presets: [hypershift]")
                    .beside(&[&tls(signer, &ca)])
                    .outcome()
            });
            assert_eq!(
                outcomes,
                ["admit", "deny wrong-signer", "deny wrong-signer", "deny wrong-usage"],
                "{leaf}"
            );
        }
        assert_eq!(
            update(tls(signer, &ca), tls(signer, &twin)).under("presets: [hypershift]").outcome(),
            "deny ca-replaced"
        );
    }
}

#[test]
fn hypershift_admits_its_oddities() {
    let on = |write: Write| write.under("presets: [hypershift]");
    let root = Spec::ca("root-ca").self_signed();
    let serving =
        |start, end| create(tls("kas-server-crt", &Spec::leaf("c").days(start, end).signed_by(&root)));
    let tuned = "presets: [{name: hypershift, overrides: [{match: {roles: [leaf]}, maxDuration: 17520h, renewBefore: 30%}]}]";
    let bundle = |name, text: &str| object("v1", "ConfigMap", name).with("/data/ca.crt", text);
    let webhook_ca = |identity: &Identity| tls("webhook-serving-ca", identity).within("hypershift");
    let reencoded = tls("root-ca", &root).field("tls.key", armour("EC PRIVATE KEY", &root.traditional_der));
    let break_glass = |ca: &Identity, end| {
        tls("sre-system-admin-signer", ca).annotate("auth.openshift.io/certificate-not-after", end)
    };
    table! {
        "two years": on(serving(-1, 700)) => "deny wrong-lifetime";
        "two years, by override": serving(-1, 700).under(tuned) => "admit";
        "inside the share, by override": serving(-600, 100).under(tuned) => "warn renewal-due";
        "outside the preset's namespaces": serving(-1, 700).under("presets: [{name: hypershift, namespaces: [clusters-*]}]") => "admit";
        "the service CA": on(create(tls("kas-server-crt", &LEAF).annotate("service.beta.openshift.io/originating-service-name", "a"))) => "admit";
        "unmanaged etcd": on(create(tls("etcd-client-tls", &LEAF).field("etcd-client-ca.crt", &CA.crt))) => "admit";
        "a CA that serves": on(create(tls("capi-webhooks-tls", &CA))) => "admit";
        "a break-glass signer rotates": on(update(break_glass(&CA, "2027-01-07T00:00:00Z"), break_glass(&root, "2027-01-09T00:00:00Z"))) => "admit";
        "the same key, encoded anew": on(update(tls("root-ca", &root), reencoded)) => "admit";
        "a CA is emptied": on(update(tls("root-ca", &root), secret("root-ca", &[]))) => "warn ca-lost";
        "and filled again": on(update(secret("root-ca", &[]), tls("root-ca", &CA))) => "admit";
        "the operator makes its webhook CA anew": on(update(webhook_ca(&root), webhook_ca(&CA))) => "warn ca-lost";
        "a trust bundle with a leaf": on(create(bundle("root-ca", &LEAF.crt))) => "admit";
        "a trust bundle with a key": on(create(bundle("root-ca", &CA.key))) => "deny exposed-key";
        "in binaryData": on(create(bundle("etcd-ca", "").with("/binaryData/a", b64(&CA.key_der)))) => "deny exposed-key";
        "another ConfigMap": on(create(bundle("other", &CA.key))) => "warn inline-key";
    }
    let write = on(serving(-1, 300)).beside(&[&bundle("root-ca", &root.crt)]);
    assert_eq!(write.outcome(), "admit");
    assert!(
        write.cluster.queries.lock().unwrap().iter().all(|query| query["kind"] == "ConfigMap"),
        "the CA's key was fetched"
    );
}

#[test]
fn karmada_needs_usable_etcd_credentials() {
    let on = |object| create(object).under("presets: [karmada]");
    let external = |name| tls(name, &LEAF).field("ca.crt", &OTHER_CA.crt);
    let plane = |etcd: Value| {
        on(object("operator.karmada.io/v1alpha1", "Karmada", "a")
            .with("/spec/components/etcd/external", etcd))
    };
    let naming = || plane(json!({"secretRef": {"name": "own", "namespace": "elsewhere"}}));
    let server_only = Spec { usages: &[SERVER], ..Spec::leaf("db") }.signed_by(&CA);
    table! {
        "a client of another CA": on(external("a-karmada-etcd-cert")) => "admit";
        "no ca.crt": on(tls("a-external-etcd-cert", &LEAF)) => "deny missing-field";
        "not a client": on(external("a-etcd-credentials").field("tls.crt", server_only.crt)) => "deny wrong-usage";
        "local etcd": on(secret("karmada-etcd-cert", &[("etcd-ca.crt", &CA.crt), ("etcd-ca.key", &CA.key)])) => "admit";
        "an inline key": plane(json!({"keyData": b64(&LEAF.key)})) => "warn inline-key";
        "an inline certificate": plane(json!({"certData": b64(&LEAF.crt)})) => "admit";
        "a sound reference": naming().beside(&[&external("own")]) => "admit";
        "a reference to a mismatch": naming().beside(&[&external("own").field("tls.key", &RSA_LEAF.key)]) => "deny key-mismatch";
        "that was mended a moment ago": naming().beside(&[&external("own")]).cached(&[&tls("own", &LEAF)]) => "admit";
        "a reference to nothing yet": naming().beside(&[]) => "admit";
        "a refused look-up": naming().forbidden() => "warn lookup-failed";
    }
}

fn educates(kind: &str, name: &str, namespace: &str, spec: &str) -> Value {
    object("secrets.educates.dev/v1beta1", kind, name)
        .within(namespace)
        .with("/metadata/uid", "uid-1")
        .with("/spec", yaml(spec))
}

fn copy(name: &str, source: &str, rule: &str) -> Value {
    secret(name, &[])
        .within("dev")
        .annotate("secrets.educates.dev/secret-name", source)
        .annotate("secrets.educates.dev/copier-rule", rule)
}

#[test]
fn educates_copies_need_consent() {
    const TOKEN: &str = "copyAuthorization: {sharedSecret: never-printed}";
    let owner = "{apiVersion: v1, kind: K, name: n, uid: u}";
    let namespace = object("v1", "Namespace", "dev").within("").label("a", "b").with("/metadata/uid", "ns-1");
    let namespace = namespace.with("/metadata/ownerReferences", json!([yaml(owner)]));
    let ask = |object, cluster: &[&Value]| create(object).under("presets: [educates]").beside(cluster);
    let exported = |rule: &str, importer: &str| {
        let exporter = educates("SecretExporter", "pull", "registry", &format!("rules: [{{{rule}}}]"));
        ask(
            copy("pull", "registry/pull", "secretexporter/pull"),
            &[&exporter, &educates("SecretImporter", "pull", "dev", &format!("{{{importer}}}"))],
        )
    };
    let copied = |name, rule: &str| {
        let copier = educates(
            "SecretCopier",
            "c",
            "",
            &format!("rules: [{{sourceSecret: {{name: pull, namespace: registry}}, {rule}}}]"),
        );
        ask(copy(name, "registry/pull", "secretcopier/c"), &[&copier, &namespace])
    };
    let targeting = |selector: &str| copied("pull", &format!("targetNamespaces: {{{selector}}}"));
    let refused = "deny copy-unauthorized";
    table! {
        "tokens agree": exported(TOKEN, TOKEN) => "admit";
        "tokens differ": exported(TOKEN, "copyAuthorization: {sharedSecret: other}") => refused;
        "the exporter's uid": exported("", "copyAuthorization: {sharedSecret: uid-1}") => "admit";
        "no token at all": exported("", "") => refused;
        "another source namespace": exported(TOKEN, &format!("{TOKEN}, sourceNamespaces: {{nameSelector: {{matchNames: ['!reg*']}}}}")) => refused;
        "another source name": exported(TOKEN, &format!("{TOKEN}, sourceSecret: {{name: push}}")) => refused;
        "no exporter": ask(copy("pull", "registry/pull", "secretexporter/pull"), &[]) => refused;
        "a path as the rule's name": ask(copy("pull", "registry/pull", "secretcopier/../x"), &[]).forbidden() => refused;
        "a copier with a token and no importer": copied("pull", TOKEN) => refused;
        "a renamed target": copied("new", "targetSecret: {name: new}") => "admit";
        "the name before renaming": copied("pull", "targetSecret: {name: new}") => refused;
        "by name": targeting("nameSelector: {matchNames: ['d[e]?']}") => "admit";
        "by another name": targeting("nameSelector: {matchNames: [prod]}") => refused;
        "by uid": targeting("uidSelector: {matchUIDs: [ns-1]}") => "admit";
        "by another uid": targeting("uidSelector: {matchUIDs: [ns-2]}") => refused;
        "by owner": targeting(&format!("ownerSelector: {{matchOwners: [{owner}]}}")) => "admit";
        "by another owner": targeting("ownerSelector: {matchOwners: [{kind: K}]}") => refused;
        "by label": targeting("labelSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}") => "admit";
        "by another label": targeting("labelSelector: {matchLabels: {a: c}}") => refused;
        "a refused look-up": exported(TOKEN, TOKEN).forbidden() => "warn lookup-failed";
    }
    assert!(!exported(TOKEN, "").says().contains("never-printed"));
}

#[test]
fn educates_keeps_the_first_source_and_bounds_its_copiers() {
    let on = |write: Write| write.under("presets: [educates]");
    let from = |source| copy("pull", source, "secretcopier/c");
    let copier = |rules: &str| educates("SecretCopier", "c", "", &format!("rules: [{rules}]"));
    let (first, second) =
        ("{sourceSecret: {name: a}}", "{sourceSecret: {name: a}}, {sourceSecret: {name: b}}");
    table! {
        "another source": on(update(from("a/pull"), from("b/pull"))) => "deny copy-takeover";
        "an unmarked Secret is adopted": on(update(secret("pull", &[]).within("dev"), from("a/pull"))) => "admit";
        "an ingress key": on(create(from("a/pull").field("tls.key", &LEAF.key))) => "admit";
        "a CA's key": on(create(from("a/pull").field("ca.key", &CA.key))) => "deny ca-key-copied";
        "a copier for all": on(create(copier(first))) => "deny copied-everywhere";
        "spelt out": on(create(copier("{targetNamespaces: {nameSelector: {matchNames: ['*', '!kube-*']}, labelSelector: {}}}"))) => "deny copied-everywhere";
        "an old one gains a source": on(update(copier(first), copier(second))) => "deny copied-everywhere";
        "an old one loses a source": on(update(copier(second), copier(first))) => "warn copied-everywhere";
        "with consent": on(create(copier("{copyAuthorization: {sharedSecret: t}}"))) => "admit";
        "narrowed": on(create(copier("{targetNamespaces: {uidSelector: {matchUIDs: [a]}}}"))) => "admit";
    }
}

#[test]
fn flux_has_a_gate_and_a_kill_switch() {
    let killed = "[wildcard-namespace] spec.eventSources[0].namespace: '*' is disallowed by alerts.noCrossNamespaceRefs";
    let gated = "[wildcard-namespace] spec.eventSources[0].namespace: '*' is not allowed; enable via alerts.enableNamespaceWildcard";
    for (gate, switch, wildcard) in
        [(false, false, gated), (true, false, ""), (false, true, killed), (true, true, killed)]
    {
        let watching = |namespace| {
            let alert = object("notification.toolkit.fluxcd.io/v1beta3", "Alert", "a")
                .with("/spec/eventSources", json!([{"namespace": namespace}, {}]));
            create(alert).under(&format!("{{presets: [flux], alerts: {{enableNamespaceWildcard: {gate}, noCrossNamespaceRefs: {switch}}}}}"))
        };
        assert_eq!(watching("*").says(), wildcard);
        assert_eq!(watching("other").outcome(), if switch { "deny cross-namespace" } else { "admit" });
        assert_eq!(watching("tenant-acme").outcome(), "admit");
    }
}

#[test]
fn replicators_spread_no_key_everywhere_and_no_ca_key_anywhere() {
    let marked = |identity: &Identity, annotations: &str| {
        let annotations = annotations
            .replace("R/", "reflector.v1.k8s.emberstack.com/")
            .replace("M/", "replicator.v1.mittwald.de/");
        tls("web", identity).with("/metadata/annotations", yaml(&format!("{{{annotations}}}")))
    };
    let on = |write: Write| write.under("presets: [replicators]");
    let leaf = |annotations| on(create(marked(&LEAF, annotations)));
    let everywhere = "deny copied-everywhere";
    let template = certificate(
        "a",
        "Issuer/a",
        "{isCA: true, secretTemplate: {annotations: {kubed.appscode.com/sync: a=b}}}",
    );
    table! {
        "reflector, all": leaf("R/reflection-allowed: 'True'") => everywhere;
        "reflector, off": leaf("R/reflection-allowed: 'false'") => "admit";
        "reflector, a selector": leaf("R/reflection-allowed: 'true', R/reflection-allowed-namespaces-selector: a=b") => "admit";
        "mittwald, a list": leaf("M/replicate-to: 'a,team-.*'") => "admit";
        "mittwald, all in a list": leaf("M/replicate-to: 'a, ^.+$'") => everywhere;
        "mittwald, an empty selector": leaf("M/replicate-to-matching: ''") => everywhere;
        "mittwald, allowed nowhere": leaf("M/replication-allowed: 'true'") => "admit";
        "mittwald, allowed anywhere": leaf("M/replication-allowed: 'true', M/replication-allowed-namespaces: .*") => everywhere;
        "kubed": leaf("kubed.appscode.com/sync: 'true'") => everywhere;
        "kubed, a leaf to other clusters": leaf("kubed.appscode.com/sync-contexts: edge") => "admit";
        "kubed, a CA to other clusters": on(create(marked(&CA, "kubed.appscode.com/sync-contexts: edge"))) => "warn ca-key-copied";
        "and within this one": on(create(marked(&CA, "kubed.appscode.com/sync-contexts: edge, kubed.appscode.com/sync: a=b"))) => "deny ca-key-copied; warn ca-key-copied";
        "no key": on(create(marked(&CA, "M/replicate-to: .*").field("tls.key", ""))) => "warn unusable-certificate";
        "a CA's key": on(create(marked(&CA, "M/replicate-to: a"))) => "deny ca-key-copied";
        "a CA's Certificate": on(create(template)) => "deny ca-key-copied";
        "an old opt-in renews": on(update(marked(&CA, "M/replicate-to: a"), marked(&OTHER_CA, "M/replicate-to: a"))) => "warn ca-key-copied ca-lost";
        "an old opt-in widens": on(update(marked(&CA, "M/replicate-to: a"), marked(&CA, "M/replicate-to: 'a,b'"))) => "deny ca-key-copied";
        "an old copy renews": on(update(marked(&CA, "M/replicated-at: x"), marked(&OTHER_CA, "M/replicated-at: z"))) => "warn ca-key-copied";
        "a new copy": on(create(marked(&CA, "R/reflects: a/b"))) => "deny ca-key-copied";
    }
}
