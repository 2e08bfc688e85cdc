//! The workflow and the hook of the manual, run as they are written.

use std::path::Path;

use pki_contract_e2e::manual::{shell, steps};
use pki_contract_e2e::process::program;
use pki_contract_e2e::project;

use crate::*;

const PAGE: &str = "docs/repositories.md";

fn block(start: &str) -> Value {
    let page = fs::read_to_string(project(PAGE)).unwrap();
    let mut blocks = page.split("```yaml\n").filter_map(|block| Some(block.split_once("```")?.0));
    yaml(blocks.find(|block| block.starts_with(start)).unwrap())
}

fn sh(folder: &Path, line: &str) -> Finished {
    run(shell(folder).arg(line), "")
}

/// Packs the command line as a release is packed.
fn publish(project: &Path, version: &str) {
    let script = format!(
        "mkdir -p releases/download/{version} && cd releases/download/{version} && name=pki-contract-{version}-x86_64-unknown-linux-gnu \
         && mkdir $name && ln -s '{}' $name/ && tar -czf $name.tar.gz $name && sha256sum *.gz > SHA256SUMS",
        cli_path().display()
    );
    sh(project, &script).ok();
}

/// Whether every `run` step passes, in a runner that has no `pki-contract` of its own.
fn workflow_passes(repository: &Path) -> bool {
    let (workflow, runner) = (block("name:"), tempfile::tempdir().unwrap());
    let version = workflow["env"]["VERSION"].as_str().unwrap();
    assert_eq!(version, concat!("v", env!("CARGO_PKG_VERSION")));
    publish(runner.path(), version);
    let added_path = runner.path().join("path");
    let mut scripts =
        workflow["jobs"]["check"]["steps"].as_array().unwrap().iter().filter_map(|step| step["run"].as_str());
    let passes = scripts.all(|script| {
        let added = fs::read_to_string(&added_path).unwrap_or_default();
        let mut bash = program(runner.path(), "bash -e -c");
        bash.arg(script)
            .current_dir(repository)
            .env("RUNNER_TEMP", runner.path())
            .env("GITHUB_PATH", &added_path);
        bash.env("PROJECT", format!("file://{}", runner.path().display())).env("VERSION", version);
        let result = run(bash.env("PATH", added.replace('\n', ":") + &std::env::var("PATH").unwrap()), "");
        assert!(result.status < 2, "{result:?}");
        result.status == 0
    });
    let sarif = yaml(&fs::read_to_string(runner.path().join("pki.sarif")).unwrap());
    assert_eq!(sarif["runs"][0]["results"] == json!([]), passes);
    passes
}

fn hook_passes(repository: &Path) -> bool {
    let hook = yaml(&fs::read_to_string(project(".pre-commit-hooks.yaml")).unwrap())[0].clone();
    assert_eq!(hook["stages"], json!(["pre-commit"]), "or it also runs for the commit's message");
    let config = block("repos:");
    let args =
        config["repos"][0]["hooks"][0]["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let result = sh(
        repository,
        &format!("{} {}", hook["entry"].as_str().unwrap(), args.collect::<Vec<_>>().join(" ")),
    );
    assert!(result.status < 2, "{result:?}");
    result.status == 0
}

#[test]
#[ignore = "needs kubectl: make test-tools"]
fn they_go_red_on_what_is_new_and_on_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let write = |name: &str, text: &str| fs::write(root.join(name), text).unwrap();
    let broken = |name: &str| {
        tls(name, &LEAF).with("/data", json!({"tls.crt": b64("a"), "tls.key": b64("b")})).to_string()
    };
    write("kustomization.yaml", "resources: [a.yaml]\nnamespace: shop\n");
    write("a.yaml", &broken("known"));
    write("known.key", &CA.key);
    sh(root, "git init && git add .").ok();
    for step in steps(PAGE).iter().take(2) {
        let result = sh(root, &step.command);
        assert!(result.status < 2, "{result:?}");
    }
    sh(root, "git add .").ok();
    let both = || [hook_passes(root), workflow_passes(root)];
    assert_eq!(both(), [true, true]);

    write("new.key", &LEAF.key);
    assert!(hook_passes(root), "an untracked key is not part of the commit");
    sh(root, "git add new.key").ok();
    assert_eq!(both(), [false, false]);

    sh(root, "git rm --force new.key").ok();
    write("a.yaml", &format!("{}\n---\n{}", broken("known"), broken("new")));
    assert_eq!(both(), [false, false]);
}
