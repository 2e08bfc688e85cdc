//! `docs/rules.md` is written from the registry, and each example in it is run.

use std::fmt::Write;

use pki_contract::internals::rules::{Example, Rule};
use pki_contract_e2e::csr::{Csr, pin};
use pki_contract_e2e::objects::{Edit, request, yaml};
use pki_contract_e2e::pki::{CA, Kind, LEAF, OTHER_CA, Spec, b64};
use pki_contract_e2e::project;
use pki_contract_offline::check::registry::{offline_rules, rules};
use serde_json::json;

use crate::{cli, findings};

const INTRODUCTION: &str = "\
# Rules

<!-- Written by `make generated` from the rules' own files. -->

A rule looks at one thing, and reports a finding: `[rule] field: what is wrong; what to do`. Its default says whether the
finding denies the write or only warns. [Verdicts](verdicts.md) says how to change that, and the [glossary](glossary.md)
explains the words. An offline rule needs several objects, so only the command line and the web page have it.

In the examples, text such as `<leaf key>` stands for real PEM. Where no settings are shown, they are empty.

| Rule | Default | Fires when |
|---|---|---|
";

fn default(rule: &Rule) -> String {
    let action = json!(rule.default);
    let is_offline = offline_rules().any(|offline| offline.name == rule.name);
    format!("{}{}", action.as_str().unwrap(), if is_offline { ", offline" } else { "" })
}

fn page() -> String {
    let mut page = String::from(INTRODUCTION);
    for rule in rules() {
        writeln!(page, "| [`{0}`](#{0}) | {1} | {2} |", rule.name, default(rule), rule.docs.meaning).unwrap();
    }
    for Rule { name, docs, .. } in rules() {
        let Example { settings, objects, old, user } = docs.example;
        let mut parts = Vec::new();
        parts.extend((!settings.is_empty()).then(|| format!("# The settings\n{settings}")));
        parts.extend(old.map(|old| format!("# What is stored\n{old}")));
        let writer = user.map(|user| format!(", written by {user}")).unwrap_or_default();
        parts.push(format!("# What breaks the rule{writer}\n{objects}"));
        let (meaning, why, fix, example) = (docs.meaning, docs.why, docs.fix, parts.join("\n---\n"));
        write!(
            page,
            "\n## {name}\n\n{meaning}\n\n**Why.** {why}\n\n```yaml\n{example}\n```\n\n**Fix.** {fix}\n"
        )
        .unwrap();
    }
    page
}

#[test]
fn the_rule_pages_are_current() {
    let mut names: Vec<_> = offline_rules().map(|rule| format!("{}\n", rule.name)).collect();
    names.sort();
    for (path, text) in [("docs/rules.md", page()), ("src/rules/offline-rules.txt", names.concat())] {
        let is_current = || std::fs::read_to_string(project(path)).unwrap() == text;
        if std::env::var_os("UPDATE_RULE_PAGES").is_some() && !is_current() {
            std::fs::write(project(path), &text).unwrap();
        }
        assert!(is_current(), "{path} is out of date; run `make generated`");
    }
}

fn placeholders() -> Vec<(&'static str, String)> {
    let weak = Spec { key: Kind::Rsa(1024), ..Spec::leaf("db") }.signed_by(&CA);
    vec![
        ("<leaf certificate>", LEAF.crt.clone()),
        ("<leaf key>", LEAF.key.clone()),
        ("<CA certificate>", CA.crt.clone()),
        ("<CA key>", CA.key.clone()),
        ("<CA pin>", pin(&CA)),
        ("<other CA certificate>", OTHER_CA.crt.clone()),
        ("<other CA key>", OTHER_CA.key.clone()),
        ("<expired certificate>", Spec::leaf("db").days(-9, -1).signed_by(&CA).crt),
        ("<expiring CA certificate>", Spec::ca("interior-ca").days(-300, 20).self_signed().crt),
        ("<future certificate>", Spec::leaf("db").days(1, 9).signed_by(&CA).crt),
        ("<RSA-1024 certificate>", weak.crt),
        ("<RSA-1024 key>", weak.key),
        ("<CSR in base64>", b64(Csr::default().with_key_of(&LEAF))),
    ]
}

#[test]
fn each_example_breaks_its_rule() {
    let placeholders = placeholders();
    let filled = |text: &str| {
        placeholders
            .iter()
            .fold(text.to_owned(), |text, (name, value)| text.replace(name, &json!(value).to_string()))
    };
    let mut unbroken = Vec::new();
    for rule in rules() {
        let Example { settings, objects, old, user } = rule.docs.example;
        let mut input = filled(objects);
        if old.or(user).is_some() {
            let request = request(&yaml(&input), old.map(|old| yaml(&filled(old))).as_ref())
                .with("/userInfo/username", user);
            input =
                json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
                    .to_string();
        }
        let settings = filled(settings);
        let files = [("settings.yaml", settings.as_bytes()), ("repository/a.yaml", input.as_bytes())];
        let flag = if rule.name == "committed-key" { " --repository" } else { "" };
        let result = cli(&format!("check{flag} -o json -s settings.yaml repository"), &files, "");
        if !findings(&result).iter().any(|finding| finding["rule"] == rule.name) {
            unbroken.push((rule.name, result.out, result.err));
        }
    }
    assert!(unbroken.is_empty(), "{unbroken:#?}");
}
