//! `--cluster`, with the kubeconfigs that kubectl reads and a server that misbehaves.

mod mock;

use mock::{Mock, Reply, page};
use pki_contract_e2e::pki::{Kind, OTHER_CA, wrapped};
use tempfile::TempDir;

use crate::*;

/// A home folder with a kubeconfig.
struct Home(TempDir);

impl Home {
    fn new(cluster: Value, user: Value) -> Self {
        let kubeconfig = json!({
            "current-context": "x",
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "u", "user": user}],
        });
        Self(tempfile::tempdir().unwrap()).with(".kube/config", &kubeconfig.to_string())
    }

    fn of(server: &Mock, user: Value) -> Self {
        Self::new(json!({"server": server.url("http")}), user)
    }

    fn with(self, name: &str, text: &str) -> Self {
        fs::create_dir_all(self.0.path().join(".kube")).unwrap();
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    fn run(&self, flags: &str, variables: &[(&str, &str)]) -> Finished {
        let mut command = Command::new(cli_path());
        command.args(["check", "-o", "json"]).args(flags.split(' ')).current_dir(&self.0);
        let result = run(command.env_clear().env("HOME", self.0.path()).envs(variables.iter().copied()), "");
        assert!(!format!("{result:?}").contains("hunter2"), "{result:?}");
        result
    }

    /// The cluster is read, and its one leak is found once.
    #[track_caller]
    fn reads(&self, variables: &[(&str, &str)]) {
        let result = self.run("--cluster", variables);
        let leaks = findings(&result).iter().filter(|finding| finding["rule"] == "exposed-key").count();
        assert_eq!((result.status, leaks), (1, 1), "{result:?}");
    }

    #[track_caller]
    fn fails(&self, flags: &str, variables: &[(&str, &str)], cause: &str) {
        let result = self.run(flags, variables);
        assert!(result.status == 2 && result.out.is_empty() && result.err.contains(cause), "{result:?}");
    }
}

#[track_caller]
fn each_request_has(server: &Mock, header: &str) {
    let requests = server.take_requests();
    let is_right =
        |request: &String| request.starts_with("GET ") && request.contains(&format!("{header}\r\n"));
    assert!(!requests.is_empty() && requests.iter().all(is_right), "{header}: {requests:?}");
}

fn plugin(script: &str) -> Value {
    json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": ["-c", script]}})
}

#[test]
fn a_user_is_who_kubectl_would_be() {
    let server = Mock::sound(None);
    for (user, header) in [
        (json!({"tokenFile": "token"}), "authorization: Bearer filed"),
        (json!({"token": "inline", "tokenFile": "token"}), "authorization: Bearer filed"),
        (json!({"token": "inline", "tokenFile": "absent"}), "authorization: Bearer inline"),
        (plugin("exit 1").with("/token", json!("inline")), "authorization: Bearer inline"),
        (plugin("echo 'status: {token: made}'").with("/token", json!("")), "authorization: Bearer made"),
        (json!({"as": "José", "as-uid": "7"}), "impersonate-user: José\r\nimpersonate-uid: 7"),
        (
            json!({"as": "a", "as-groups": ["b", "Prüfer"]}),
            "impersonate-group: b\r\nimpersonate-group: Prüfer",
        ),
        (json!({"as": "a", "as-user-extra": {"a/b": ["c"]}}), "impersonate-extra-a%2fb: c"),
    ] {
        Home::of(&server, user).with(".kube/token", "filed\n").reads(&[]);
        each_request_has(&server, header);
    }
}

#[test]
fn files_are_merged_as_kubectl_merges_them() {
    let server = Mock::sound(None);
    let home = Home::of(&server, json!({})).with("first", "current-context: ''\n").with("empty", "");
    home.reads(&[("KUBECONFIG", "absent:first::empty:.kube/config")]);
    home.reads(&[("KUBECONFIG", "")]);
    home.fails("--cluster", &[("KUBECONFIG", "absent")], "there is no kubeconfig");
    home.fails("--cluster", &[("KUBECONFIG", "first")], "no current context");
    home.fails("--context y", &[], "has no context `y`");
    home.fails("--cluster --namespace a", &[], "cannot be used with");
    home.with(".kube/config", "users: hunter2").fails("--cluster", &[], "the kubeconfig is not valid");
}

#[test]
fn what_cannot_be_used_is_named() {
    let server = Mock::sound(None);
    let needy = plugin("true").with("/exec/interactiveMode", json!("Always"));
    let absent = json!({"exec": {"command": "./absent", "installHint": "get it\n"}});
    for (user, cause) in [
        (json!({"token": "hunter2\n"}), "token has a line break"),
        (json!({"tokenFile": "absent"}), "the token file cannot be read"),
        (json!({"as": "a\nb"}), "`as` has a character"),
        (json!({"client-key-data": "hunter2"}), "client certificate or key cannot be loaded"),
        (json!({"auth-provider": {"name": "gcp"}}), "no `auth-provider` but oidc"),
        (plugin("echo hunter2; exit 1"), "`/bin/sh` failed"),
        (plugin("echo hunter2"), "printed no usable credentials"),
        (plugin("exec /bin/sleep 600"), "did not end within --timeout"),
        (needy, "needs a terminal"),
        (absent, "cannot be started (entity not found); get it"),
    ] {
        let timeout = if cause.contains("--timeout") { 1 } else { 60 };
        Home::of(&server, user).fails(&format!("--cluster --timeout {timeout}"), &[], cause);
    }
    for address in [format!("127.0.0.1:{}", server.port), "localhost".into(), String::new()] {
        Home::new(json!({"server": address}), json!({})).fails("--cluster", &[], "write it as https://");
    }
    assert_eq!(server.take_requests().len(), 0);
}

#[test]
fn a_plugin_runs_once_and_again_only_when_its_token_has_expired() {
    let script = r#"echo "$KUBERNETES_EXEC_INFO" >> runs
        echo '{"status": {"token": "made", "expirationTimestamp": "2001-01-01T00:00:00Z"}}'"#;
    let expiring = Mock::start(None, |request, before| match before {
        0 if request.contains("/secrets") => Reply::Status(401),
        _ => Reply::Usual,
    });
    for (server, runs) in [(Mock::sound(None), 1), (expiring, 2)] {
        let home = Home::of(&server, plugin(script));
        home.reads(&[]);
        each_request_has(&server, "authorization: Bearer made");
        let told = fs::read_to_string(home.0.path().join("runs")).unwrap();
        let told: Vec<_> = told.lines().map(|line| yaml(line)["spec"].clone()).collect();
        assert_eq!(told, vec![json!({"interactive": false}); runs]);
    }
}

#[test]
fn an_oidc_token_is_refreshed() {
    let (server, port) = (Mock::sound(None), std::sync::Arc::new(std::sync::OnceLock::<String>::new()));
    let token = |end: u64| format!("e30.{}.", b64(json!({"exp": end}).to_string()).trim_end_matches('='));
    let own_url = port.clone();
    let provider = Mock::start(Some(&LEAF), move |request, _| match request {
        _ if request.starts_with("GET") => Reply::Json(json!({"token_endpoint": own_url.get()})),
        _ if request.ends_with("refresh_token=good") => Reply::Json(json!({"id_token": token(1 << 33)})),
        _ => Reply::Status(400),
    });
    port.set(provider.url("https")).unwrap();
    let home = |refresh: &str| {
        let config = json!({"idp-issuer-url": port.get(), "client-id": "a", "id-token": token(1), "refresh-token": refresh});
        Home::of(&server, json!({"auth-provider": {"name": "oidc", "config": config}})).with("roots", &CA.crt)
    };
    home("good").reads(&[("SSL_CERT_FILE", "roots")]);
    each_request_has(&server, &format!("authorization: Bearer {}", token(1 << 33)));
    home("hunter2").fails("--cluster", &[("SSL_CERT_FILE", "roots")], "OIDC token cannot be refreshed");
}

#[test]
fn tls_works_or_says_why_not() {
    let home = |server: &Mock, ca: &str, user| {
        let ca = wrapped(&b64(ca), 64);
        Home::new(json!({"server": server.url("https"), "certificate-authority-data": ca}), user)
    };
    let client = |spec: Spec| {
        let identity = spec.signed_by(&CA);
        let [certificate, key] = [identity.crt, identity.key].map(|pem| wrapped(&b64(pem), 76));
        json!({"client-certificate-data": certificate, "client-key-data": key})
    };
    let (server, me) = (Mock::sound(Some(&LEAF)), Spec::leaf("me"));
    home(&server, &CA.crt, client(me.clone())).reads(&[]);
    home(&server, &OTHER_CA.crt, json!({})).fails("--cluster", &[], "the API server is not trusted");
    for (spec, cause) in [
        (Spec { version_1: true, ..me.clone() }, "X.509 version 1, which is not supported; as a way round"),
        (Spec { key: Kind::P521, ..me.clone() }, "P-521"),
        (Spec { key: Kind::Rsa(1024), ..me }, "RSA under 2048 bits"),
    ] {
        home(&server, &CA.crt, client(spec)).fails("--cluster", &[], cause);
    }
    home(&Mock::sound(Some(&CA)), &CA.crt, json!({})).fails("--cluster", &[], "own certificate is a CA's");
}

/// `0.0.0.0` leads to the mock as well, but Go does not take it for loopback.
#[cfg(target_os = "linux")]
#[test]
fn a_proxy_is_used_where_go_would_use_it() {
    let (server, proxy) = (Mock::sound(Some(&LEAF)), Mock::start(None, |_, _| Reply::Status(403)));
    let (port, address) = (server.port, format!("127.0.0.1:{}", proxy.port));
    let cluster =
        |host: &str| json!({"server": format!("https://{host}:{port}"), "insecure-skip-tls-verify": true});
    let is_proxied = |cluster: Value, exempt: &str| {
        let result = Home::new(cluster, json!({}))
            .run("--cluster", &[("HTTPS_PROXY", &address), ("no_proxy", exempt)]);
        let is_proxied = proxy.take_requests().iter().any(|request| request.starts_with("CONNECT "));
        assert_eq!(result.status, if is_proxied { 2 } else { 1 }, "{result:?}");
        is_proxied
    };
    assert!(!is_proxied(cluster("127.0.0.1"), ""));
    for exempt in ["*", "a.test, 0.0.0.0,", "0.0.0.0/8", &format!("0.0.0.0:{port}")] {
        assert!(!is_proxied(cluster("0.0.0.0"), exempt), "{exempt}");
    }
    assert!(is_proxied(cluster("0.0.0.0"), "0.0.0.0:1"));
    assert!(is_proxied(cluster("127.0.0.1").with("/proxy-url", json!(proxy.url("http"))), "*"));

    let plain = Mock::sound(None);
    Home::new(json!({"server": format!("http://0.0.0.0:{}", plain.port)}), json!({"token": "hunter2"}))
        .reads(&[]);
    assert!(!plain.take_requests().concat().contains("hunter2"));
}

#[test]
fn a_passing_fault_is_tried_again_and_adds_nothing_twice() {
    let faults: [fn() -> Reply; 5] = [
        || Reply::HangUp,
        || Reply::CutShort,
        || Reply::Status(500),
        || Reply::Status(429),
        || Reply::Status(410),
    ];
    for fault in faults {
        let server = Mock::start(None, move |request, before| match before {
            _ if !request.contains("/secrets") => Reply::Usual,
            1 => fault(),
            _ if request.contains("continue=a%2Fb") => Reply::Json(page(&[], "")),
            _ => Reply::Json(page(&[yaml(&leak())], "a/b")),
        });
        Home::of(&server, json!({})).reads(&[]);
        assert!(server.take_requests().iter().filter(|request| request.contains("/secrets")).count() > 2);
    }
}

#[test]
fn a_lasting_fault_ends_with_a_message_and_no_result() {
    type Fault = fn(usize) -> Reply;
    let faults: [(Fault, &str); 8] = [
        (|_| Reply::Status(503), "answered with status 503"),
        (|_| Reply::Status(401), "does not accept the credentials"),
        (|_| Reply::Status(403), "may not list secrets; "),
        (|_| Reply::HangUp, "cannot be reached"),
        (|_| Reply::Json(json!({"hunter2": 1})), "not an API server's"),
        (|_| Reply::Json(page(&[], "same")), "repeats a continue token"),
        (|before| Reply::Json(page(&[], &before.to_string())), "within --timeout"),
        (|_| Reply::Trickle, "within --timeout"),
    ];
    for (fault, cause) in faults {
        let script = move |request: &str, before| {
            if request.contains("/secrets") { fault(before) } else { Reply::Usual }
        };
        let timeout = if cause.contains("--timeout") { "1s" } else { "1m" };
        Home::of(&Mock::start(None, script), json!({})).fails(
            &format!("--cluster --timeout {timeout}"),
            &[],
            cause,
        );
    }
}

#[test]
fn an_account_that_may_not_list_services_still_gets_an_answer() {
    let server =
        Mock::start(
            None,
            |request, _| if request.contains("/services") { Reply::Status(403) } else { Reply::Usual },
        );
    let home = Home::of(&server, json!({}));
    home.reads(&[]);
    let found = findings(&home.run("--cluster", &[]));
    let unlisted =
        found.iter().find(|finding| finding["rule"] == "unchecked" && finding["name"] == "services");
    let rule = r#"{apiGroups: [""], resources: [services], verbs: [list]}"#;
    assert!(unlisted.unwrap()["message"].as_str().unwrap().ends_with(rule), "{found:?}");
}

#[test]
fn a_helm_release_that_is_cut_down_keeps_its_key() {
    use std::io::Write;
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let manifest = format!("kind: Service\n---\nkind: Secret\ndata: {{a: {}}}", b64(&CA.key));
    packed.write_all(json!({"manifest": manifest}).to_string().as_bytes()).unwrap();
    let release = secret("a", &[("release", &b64(packed.finish().unwrap()))]).exposed();
    let release = release.with("/type", json!("helm.sh/release.v1"));
    let server = Mock::start(None, move |request, _| match request.contains("/secrets") {
        true => Reply::Json(page(std::slice::from_ref(&release), "")),
        false => Reply::Usual,
    });
    Home::of(&server, json!({})).reads(&[]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs unshare: make test-tools"]
fn in_a_pod_it_uses_the_service_account() {
    let server = Mock::sound(Some(&LEAF));
    let home =
        Home::new(json!({}), json!({})).with("ca.crt", &CA.crt).with("token", "own").with("namespace", "a");
    let script = r#"account=/var/run/secrets/kubernetes.io/serviceaccount
        mount -t tmpfs none /var/run && mkdir -p $account && cp ca.crt token namespace $account && "$0" check --cluster"#;
    let mut command =
        pki_contract_e2e::process::program(home.0.path(), "unshare --map-root-user --mount sh -c");
    command.arg(script).arg(cli_path()).env("KUBERNETES_SERVICE_HOST", "127.0.0.1");
    let result = run(command.env("KUBERNETES_SERVICE_PORT", server.port.to_string()), "");
    assert!(result.status == 1 && result.out.contains("exposed-key"), "{result:?}");
    each_request_has(&server, "authorization: Bearer own");
}
