//! Gives the same seeded inputs to `src/material` and to Go's standard library, and compares the answers.

mod certificates;
mod chains;
mod edits;
mod handshakes;
mod keys;
mod pem;
mod question;

use pki_contract::internals::material::Budget;
use pki_contract_e2e::process::{program, run};
use pki_contract_e2e::project;
use serde_json::Value;

use self::question::Case;

/// Runs the Go tool, which fetches nothing and keeps its cache with the build.
fn go(arguments: &str, input: &str) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut go = program(home.path(), &format!("go {arguments}"));
    go.current_dir(project("e2e/tests/go/judge")).env("GOCACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/go"));
    run(go.envs([("GOTOOLCHAIN", "local"), ("GOPROXY", "off"), ("CGO_ENABLED", "0")]), input).ok()
}

/// The patterns in one section of the file, each with whether it is Go that accepts.
fn known_differences(section: &str) -> Vec<(bool, &'static str)> {
    let heading = format!("[{section}]");
    let lines = include_str!("known-differences.txt").lines().skip_while(|line| *line != heading).skip(1);
    let lines = lines.take_while(|line| !line.starts_with('['));
    let read = |line: &'static str| match line.split_once(' ') {
        Some(("go", pattern)) => (true, pattern),
        Some(("we", pattern)) => (false, pattern),
        _ => panic!("`{line}` starts with neither `go` nor `we`"),
    };
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(read).collect()
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(head)
        .is_some_and(|rest| (0..=rest.len()).any(|at| rest.get(at..).is_some_and(|rest| fits(tail, rest))))
}

fn accepts(answer: &Value) -> bool {
    *answer == true || answer.as_array().is_some_and(|loaded| !loaded.is_empty())
}

fn compare(section: &str, cases: Vec<Case>) {
    let known = known_differences(section);
    let questions: String = cases.iter().map(|case| case.question.to_json().to_string()).collect();
    let replies: Vec<Value> =
        go("run .", &questions).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(replies.len(), cases.len());
    let accepted = replies.iter().filter(|reply| accepts(&reply["answer"])).count();
    println!("{section}: {} cases, of which Go accepts {accepted}", cases.len());
    assert!((cases.len() / 20..cases.len() * 19 / 20).contains(&accepted), "the cases are too one-sided");

    let (mut unseen, mut surprises) = (known.clone(), Vec::new());
    for (Case { name, question }, reply) in cases.iter().zip(&replies) {
        let (ours, theirs) = (question.answer(&Budget::offline()), &reply["answer"]);
        let explains = |(by_go, pattern): &(bool, &str)| {
            (accepts(theirs), accepts(&ours)) == (*by_go, !by_go) && fits(pattern, name)
        };
        if ours != *theirs && !known.iter().any(explains) {
            surprises.push(format!("{name}: we say {ours}, and Go {reply}"));
        }
        unseen.retain(|difference| !explains(difference));
    }
    assert!(surprises.is_empty(), "{} differences are not known:\n{}", surprises.len(), surprises.join("\n"));
    assert_eq!(unseen, [], "these differences are gone, so delete their lines");
}

#[test]
#[ignore = "needs go: make test-tools"]
fn the_judge_passes_go_vet() {
    go("vet .", "");
}

#[test]
#[ignore = "needs go: make test-tools"]
fn certificates_are_read_as_go_reads_them() {
    compare("certificates", certificates::cases());
}

#[test]
#[ignore = "needs go: make test-tools"]
fn keys_are_read_as_go_reads_them() {
    compare("keys", keys::cases());
}

#[test]
#[ignore = "needs go: make test-tools"]
fn pem_is_read_as_go_reads_it() {
    compare("pem", pem::cases());
}

#[test]
#[ignore = "needs go: make test-tools"]
fn paths_are_found_where_go_finds_them() {
    compare("chains", chains::cases());
}

/// Offline, `ring` does the arithmetic and answers are remembered, which is why each is asked twice.
#[test]
fn the_command_line_gives_the_modules_answers() {
    let cases = [chains::signatures(), keys::pairs()].into_iter().flatten();
    let mut answers = Vec::new();
    for Case { name, question } in cases {
        let [module, first, again] =
            [Budget::default(), Budget::offline(), Budget::offline()].map(|budget| question.answer(&budget));
        assert_eq!([&first, &again], [&module; 2], "{name}");
        answers.push(module);
    }
    assert!(answers.contains(&true.into()) && answers.contains(&false.into()));
}
