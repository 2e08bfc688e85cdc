//! What `who-can` prints.

use super::*;

#[test]
fn without_bindings_the_answer_is_unknown() {
    assert!(who_can("-o text", &[]).contains("Who can get it is unknown."));
    assert!(who_can("-o mermaid", &[]).contains("access unknown"));
    assert_eq!(yaml(&who_can("-o json", &[]))["answer"], "unknown");
    let checked = cli("check -s s -", &[("s", SETTINGS.as_bytes())], json!(with_key(&[])).to_string());
    assert!(checked.err.contains("who can get the key is unknown"), "{checked:?}");
}

#[test]
fn it_says_what_the_input_lacked() {
    let bindings =
        ["Role/absent", "ClusterRole/edit"].map(|role| role_binding("a", role, &["User/eve"]).within("pki"));
    let lacks = yaml(&who_can("-o json", &bindings))["lacks"].to_string();
    for gap in
        ["no ClusterRoleBindings", "no Pods", "not in the input: Role/absent", "ships them: ClusterRole/edit"]
    {
        assert!(lacks.contains(gap), "{gap}: {lacks}");
    }
}

#[test]
fn a_misspelt_secret_is_an_error() {
    let result = cli("who-can --secret pki/cq -", &[], json!([secret("ca", &[]).within("pki")]).to_string());
    assert!(result.status == 2 && result.err.contains("no Secret pki/cq"), "{result:?}");
}

#[test]
fn many_subjects_are_counted_and_their_names_stay_text() {
    let mut objects: Vec<_> =
        (0..200).flat_map(|n| grant(&format!("g{n}"), "", &format!("Group/g{n}"), "get secrets")).collect();
    objects.extend(grant("odd", "", "Group/\"]-->\u{1b}[2J", "get secrets"));
    let text = who_can("-o text", &objects);
    assert!(text.lines().count() < 25 && text.contains("and 191 more") && !text.contains('\u{1b}'), "{text}");
    assert!(who_can("--all", &objects).contains("Group/g199 "));
    assert!(who_can("-o mermaid", &objects).contains("Group/#34;#93;--#62;#27;#91;2J"));
}

#[test]
fn a_guarded_secret_that_the_input_lacks_is_named_and_still_guarded() {
    let settings = SETTINGS.replace("}]}", "}, {name: mesh, namespaces: [mesh], names: [issuer]}]}");
    let objects = with_key(&grant("reads", "mesh", "User/eve", "get secrets"));
    let answer =
        yaml(&cli("who-can -s s -o json -", &[("s", settings.as_bytes())], json!(objects).to_string()).ok());
    assert_eq!(answer["keys"].as_array().unwrap().len(), 1);
    assert!(answer["lacks"].to_string().contains("not in the input: mesh/issuer"), "{answer}");
    assert_eq!(check(&objects.iter().collect::<Vec<_>>(), &settings), ["key-reach reads"]);
}

/// Each team has a CA and may read it, and has an operator that reads every Secret.
fn teams(count: usize, flags: &str) -> String {
    let mut objects = grant("admins", "", "Group/system:masters", "get secrets");
    for n in 0..count {
        let home = format!("a-team-with-a-long-name-{n}");
        objects.push(secret("ca", &[]).within(&home));
        objects.extend(grant("developers", &home, &format!("Group/{home}"), "get secrets; create pods"));
        objects.extend(grant(&home, "", &format!("ServiceAccount/operators/{home}"), "get secrets"));
    }
    let settings = "{presets: [], custody: [{name: ca, namespaces: ['*'], names: [ca]}]}";
    cli(&format!("who-can -s s {flags} -"), &[("s", settings.as_bytes())], json!(objects).to_string()).ok()
}

#[test]
fn distinct_has_each_subject_once_and_counts_the_trusted() {
    let answer = yaml(&teams(5, "--distinct -o json"));
    assert_eq!(
        (answer["everyKey"]["access"].as_array().unwrap().len(), &answer["everyKey"]["trusted"]),
        (5, &json!(1))
    );
    for key in answer["keys"].as_array().unwrap() {
        let [row] = &key["access"].as_array().unwrap()[..] else { panic!("{key}") };
        assert_eq!(
            json!([row["way"], row["ways"], row["standing"]]),
            yaml("[read, [read, workload], outsider]")
        );
    }
    assert_eq!(yaml(&teams(5, "-o json"))["keys"][0]["access"].as_array().unwrap().len(), 8);
}

#[test]
fn text_names_every_guarded_key_within_140_columns() {
    let text = teams(30, "-o text");
    assert!((0..30).all(|n| text.contains(&format!("name-{n}/ca"))), "{text}");
    assert!(text.lines().count() < 90 && text.lines().all(|line| line.len() <= 140), "{text}");
    assert!(text.contains("1 trusted subject") && !text.contains("system:masters"), "{text}");
    assert!(teams(2, "--all").contains("Group/system:masters"));
}
