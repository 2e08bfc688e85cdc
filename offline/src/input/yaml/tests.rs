use serde_json::{Value, json};

use super::*;
use crate::input::json::values;

fn convert(yaml: &str) -> Result<String, SyntaxError> {
    to_json(yaml, &mut AliasBudget::with_reserve(yaml, 0))
}

#[test]
fn values_are_those_that_kubectl_gives() {
    for (yaml, expected) in [
        ("a: |\n  no final newline", json!({"a": "no final newline\n"})),
        ("a: [\nb,\n'c'\n]", json!({"a": ["b", "c"]})),
        ("a: ['Hi!', \"[!a,b]\", c!, d]", json!({"a": ["Hi!", "[!a,b]", "c!", "d"]})),
        ("a: !<tag:yaml.org,2002:str> 1\nb: !own 2", json!({"a": "1", "b": "2"})),
        ("a: [--bind=::, b:]\nc: {\"d\":}", json!({"a": ["--bind=::", "b:"], "c": {"d": null}})),
        ("a: &a k\n*a : 1", json!({"a": "k", "k": 1})),
        ("a: {'<<': 1, b: 2, b: 3}", json!({"a": {"<<": 1, "b": 3}})),
        ("a: {b: 1, <<: [{b: 2, c: 2}, {c: 3, d: 3}], d: 4}", json!({"a": {"b": 2, "c": 2, "d": 4}})),
        ("a: {<<: {}}", json!({"a": {}})),
    ] {
        assert_eq!(serde_json::from_str::<Value>(&convert(yaml).unwrap()).unwrap(), expected, "{yaml}");
    }
}

#[test]
fn keys_keep_their_lines() {
    let json = convert("a: &a\n  x: \"\u{2028}\"\nb:\n  y: 1\n  <<: *a\n  y: |\n    2\n  z: 3\n").unwrap();
    let line_of =
        |key| json.lines().collect::<Vec<_>>().iter().rposition(|line| line.contains(key)).unwrap() + 1;
    assert_eq!(["\"b\"", "\"x\"", "\"y\"", "\"z\""].map(line_of), [3, 5, 6, 8]);
}

#[test]
fn errors_name_their_line_and_cause() {
    for (yaml, line, cause) in [
        ("a:\n  b: 1\n\tc: 2\n", 3, "not tabs"),
        ("a:\n\u{a0}\u{a0}b: 1\n", 2, "no-break"),
        ("a: 1\nb:\u{a0}2\nc: 3\n", 2, "no-break"),
        ("a: 1\n\u{1b}[36mb\u{1b}[0m: 2\n", 2, "colour codes"),
        ("$ kubectl get secret -o yaml\napiVersion: v1\n", 2, "prompt"),
        ("a: 1\nNOTES:\n1. Run this: and: that\n", 3, "NOTES"),
        ("a: \"open\nb: 1\nc: 2\n", 1, "quotes"),
        ("a: [!b, c]", 1, "not valid YAML"),
        ("a:\n  b:\u{a0}1\n  c: 2\n", 2, "no-break"),
        ("```yaml\na: 1\n```\n", 1, "Markdown"),
        ("a: *b", 1, "alias"),
        (&"[".repeat(100_000), 1, "256 levels"),
    ] {
        let broken = convert(yaml).unwrap_err();
        assert!(broken.line == line && broken.problem.contains(cause), "{cause}: {broken:?}");
    }
}

/// The parser has `panic!`s of its own, and a panic in the web page cannot be caught.
#[test]
fn any_run_of_indicators_gives_an_error_or_valid_json() {
    const PIECES: [&str; 27] = [
        "[", "]", "{", "}", ",", ":", ": ", "? ", "?", "- ", "!", "!<", ">", "|", "&a", "*a", "'", "\"",
        "\\", "\n", " ", "a", "#", "%", "<<: ", "...", "\u{85}",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100_000 {
        let yaml: String = (0..random.usize(1..9)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let converted = std::panic::catch_unwind(|| convert(&yaml)).unwrap_or_else(|_| panic!("{yaml:?}"));
        if let Ok(json) = converted {
            assert!(values(&json).1.is_empty(), "{yaml:?}");
        }
    }
}
