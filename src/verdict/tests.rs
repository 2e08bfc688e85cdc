use super::{Response, Verdict};
use crate::rules::{Clock, Context, Finding, settings};

fn finding(rule: &'static str) -> Finding {
    Finding {
        rule,
        field: "data".into(),
        message: "is wrong; mend it".into(),
        only_warns: false,
        more: 0,
        about: Default::default(),
        date: None,
        certain: true,
    }
}

/// How many denials, warnings and excepted findings one finding becomes.
fn filed(settings: &str, rule: &'static str, softens: bool) -> [usize; 3] {
    let contract = settings::load(settings).unwrap();
    let mut verdict = Verdict::default();
    verdict.add(
        Context { contract: &contract, clock: Clock::At(86_400), cluster: None },
        finding(rule),
        ("shop", "db"),
        || softens,
    );
    [verdict.denials.len(), verdict.warnings.len(), verdict.excepted.len()]
}

#[test]
fn a_named_action_beats_warn_only_which_beats_the_default() {
    assert_eq!(filed("{}", "exposed-key", false), [1, 0, 0]);
    assert_eq!(filed("{}", "exposed-key", true), [0, 1, 0]);
    assert_eq!(filed("{}", "expired", false), [0, 1, 0]);
    assert_eq!(filed(r#"{"warnOnly": true}"#, "exposed-key", false), [0, 1, 0]);
    assert_eq!(filed(r#"{"warnOnly": true, "rules": {"expired": "deny"}}"#, "expired", false), [1, 0, 0]);
    assert_eq!(filed(r#"{"rules": {"expired": "off"}}"#, "expired", false), [0, 0, 0]);
}

#[test]
fn an_exception_holds_for_its_rule_place_and_days() {
    let excepting = |namespace: &str, until: &str| {
        format!(
            r#"{{"exceptions": [{{"rules": ["expired"], "namespaces": ["{namespace}"], "reason": "r", "until": "{until}"}}]}}"#
        )
    };
    assert_eq!(filed(&excepting("shop", "1970-01-02"), "expired", false), [0, 0, 1]);
    assert_eq!(filed(&excepting("shop", "1970-01-02"), "weak-crypto", false), [0, 1, 0]);
    assert_eq!(filed(&excepting("blog", "1970-01-02"), "expired", false), [0, 1, 0]);
    assert_eq!(filed(&excepting("shop", "1970-01-01"), "expired", false), [0, 1, 0]);
}

#[test]
fn a_response_shows_every_rule_and_counts_the_rest() {
    let denials = ["exposed-key"; 12].into_iter().chain(["malformed"]).map(finding).collect();
    let response = Response::of(&Verdict { denials, ..Verdict::default() }, "{}");
    let message = response.message.unwrap();
    assert!(message.ends_with("[malformed] data: is wrong; mend it\nand 3 more"), "{message}");
    assert_eq!((response.accepted, response.code), (false, Some(400)));
}

#[test]
fn relabelling_keeps_fields_that_no_view_knows() {
    let labels = serde_json::from_str(r#"{"a": "b"}"#).unwrap();
    let response =
        Response::of(&Verdict { labels: Some(labels), ..Verdict::default() }, r#"{"new": [1, null]}"#);
    let expected = serde_json::json!({"new": [1, null], "metadata": {"labels": {"a": "b"}}});
    assert_eq!(response.mutated_object, Some(expected));
}
