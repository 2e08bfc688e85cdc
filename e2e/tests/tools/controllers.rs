//! The chart and the module under Kubewarden's and cert-manager's own programs, installed from their own charts.
//!
//! The scenarios share one cluster, which takes a minute to start. `SCENARIO=a,b` runs only those.

mod cert_manager;
mod kubewarden;
mod node;
mod scenarios;
mod stack;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use stack::Stack;

const PROGRAMS: &str = "audit-scanner cert-manager-cainjector cert-manager-controller cert-manager-webhook \
    docker-registry etcd helm ip kube-apiserver kube-controller-manager kubectl kubewarden-controller openssl oras \
    policy-server unshare";
const FOLDERS: [&str; 2] = ["KUBEWARDEN_CHARTS", "CERT_MANAGER_CHART"];
const IS_INSIDE: &str = "PKI_CONTRACT_IN_OWN_NETWORK";

fn is_on_path(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| fs::exists(folder.join(program)).unwrap_or(false))
}

/// Several of the programs bind every interface, and policy-server would call Sigstore. So this test starts
/// itself again with only a loopback of its own, and as the first process of a tree that ends with it.
fn run_in_own_network() {
    let status = Command::new("unshare")
        .args(["--map-root-user", "--net", "--pid", "--fork", "--kill-child"])
        .arg(env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "--exact", "controllers::every_scenario"])
        .env(IS_INSIDE, "yes")
        .status();
    assert!(status.unwrap().success(), "see above");
}

#[test]
#[ignore = "needs upstream's programs and charts: make test-controllers"]
fn every_scenario() {
    let programs = PROGRAMS.split_whitespace().filter(|program| !is_on_path(program));
    let folders = FOLDERS.into_iter().filter(|variable| env::var_os(variable).is_none());
    let missing = Vec::from_iter(programs.chain(folders)).join(", ");
    if !missing.is_empty() {
        return eprintln!("SKIPPED: make test-controllers, which lacks {missing}; see docs/development.md");
    }
    if env::var_os(IS_INSIDE).is_none() {
        return run_in_own_network();
    }

    let find = |name| {
        scenarios::ALL
            .iter()
            .find(|(known, _)| *known == name)
            .unwrap_or_else(|| panic!("no scenario {name}"))
    };
    let names = env::var("SCENARIO").unwrap_or_default();
    let chosen = match names.as_str() {
        "" => Vec::from_iter(scenarios::ALL),
        names => names.split(',').map(find).collect(),
    };
    let stack = Stack::start();
    let mut failed = Vec::new();
    for (name, scenario) in chosen {
        let start = Instant::now();
        let has_passed = catch_unwind(AssertUnwindSafe(|| scenario(&stack))).is_ok();
        eprintln!(
            "scenario {name}: {} after {} s",
            if has_passed { "ended" } else { "FAILED" },
            start.elapsed().as_secs()
        );
        if !has_passed {
            stack.node.print_logs();
            failed.push(name);
        }
        stack.reset();
    }
    assert!(failed.is_empty(), "{failed:?}");
}
