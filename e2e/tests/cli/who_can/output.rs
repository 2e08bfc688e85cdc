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
