//! Checking a repository of manifests.

use pki_contract_e2e::pki::armour;

use crate::*;

/// `file:fieldLine` for each finding of the rule.
fn places(result: &Finished, rule: &str) -> Vec<String> {
    let found = findings(result).into_iter().filter(|finding| finding["rule"] == rule);
    found.map(|finding| format!("{}:{}", finding["file"].as_str().unwrap(), finding["fieldLine"])).collect()
}

#[test]
fn a_folder_passes_over_what_is_not_rendered_and_counts_it() {
    let patch =
        b"apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: {name: a}\nspec: {duration: 720h}";
    let leak = leak().into_bytes();
    let files: [(&str, &[u8]); 12] = [
        (".gitignore", b"build/\n"),
        (".vscode/settings.json", b"// a comment\n{}"),
        ("README.md", b"# Shop"),
        ("build/leak.yaml", &leak),
        ("chart/Chart.yaml", b"apiVersion: v2\nname: chart"),
        ("chart/templates/plain.yaml", &leak),
        ("chart/templates/sub/secret.yaml", b"{{- if .Values.tls }}\nkind: Secret\n{{- end }}"),
        ("old/leak.yaml", &leak),
        ("prod/kustomization.yaml", b"patches: [{path: ../shared/a.yaml}]\npatchesStrategicMerge: [b.yaml]"),
        ("prod/b.yaml", patch),
        ("shared/a.yaml", patch),
        ("shared/empty.yaml", b""),
    ];
    for glob in ["old", "old/", "./old", "old/**", "**/old/*.yaml"] {
        let result = cli(&format!("check --exclude {glob} ."), &files, "");
        assert_eq!((result.status, &*result.err), (1, ""), "{glob}");
        for line in [
            "(./chart/templates/plain.yaml:7)",
            "Passed over 1 Helm template (check the output of `helm template`): ./chart/templates/sub/secret.yaml",
            "Passed over 2 Kustomize patch files",
            "Passed over 3 documents with no Kubernetes object",
            "Passed over 1 file of a chart's own",
            "Passed over 1 path under --exclude: ./old",
            "Passed over 1 path that Git ignores: ./build\n",
            "Passed over 2 files not named .yaml",
            "1 object checked: 1 denial, 0 warnings\n",
        ] {
            assert!(result.out.contains(line), "{glob}: {line}: {}", result.out);
        }
    }
    assert_eq!(cli("check chart/templates/sub/secret.yaml", &files, "").status, 2);
    assert_eq!(cli("check --exclude old old/leak.yaml", &files, "").status, 0);
    assert_eq!(cli("check --exclude [ .", &files, "").status, 2);
}

#[test]
fn an_absolute_path_excludes_what_lies_under_it_but_never_the_whole_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (root, old) = (folder.path().to_str().unwrap(), folder.path().join("old"));
    fs::create_dir(&old).unwrap();
    for name in ["old/a.yaml", "older.yaml"] {
        fs::write(folder.path().join(name), leak()).unwrap();
    }
    let denials = |excluded: &str, paths: &[&str]| {
        let mut command = Command::new(cli_path());
        command.args(["check", "-o", "json", "--exclude", excluded]).args(paths).current_dir(root);
        places(&run(&mut command, ""), "exposed-key").len()
    };
    for walked in [".", root, "old/.."] {
        assert_eq!(denials(old.to_str().unwrap(), &[walked]), 1, "{walked}");
        assert_eq!(denials(root, &[walked]), 2, "{walked}");
    }
    assert_eq!(denials(&format!("{root}/older.yaml"), &["older.yaml", "old"]), 1);
}

#[cfg(unix)]
#[test]
fn a_walk_reads_regular_files_once_and_all_that_git_tracks() {
    let folder = tempfile::tempdir().unwrap();
    let program = |line| run(&mut pki_contract_e2e::process::program(folder.path(), line), "").ok();
    for (name, text) in
        [(".gitignore", "*.key"), ("tracked.key", &*CA.key), ("local.key", &*CA.key), ("a.yaml", &leak())]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for line in
        ["git init", "git add --force tracked.key", "mkfifo pipe.yaml", "ln -s . loop", "ln -s a.yaml b.yaml"]
    {
        program(line);
    }
    let mut command = Command::new(cli_path());
    let result = run(command.args(["check", "--repository", "-o", "json", "."]).current_dir(&folder), "");
    assert_eq!(places(&result, "committed-key"), ["./a.yaml:8", "./tracked.key:1"]);
    assert_eq!((result.status, places(&result, "exposed-key")), (1, vec!["./a.yaml:7".to_owned()]));
}

#[cfg(unix)]
#[test]
fn links_that_fan_out_are_walked_once() {
    let folder = tempfile::tempdir().unwrap();
    let level = |number: usize| folder.path().join(number.to_string());
    for number in 0..=32 {
        fs::create_dir(level(number)).unwrap();
        for link in ["a", "b"].iter().filter(|_| number < 32) {
            std::os::unix::fs::symlink(level(number + 1), level(number).join(link)).unwrap();
        }
    }
    fs::write(level(30).join("leak.yaml"), leak()).unwrap();
    let found = |path| {
        places(
            &run(Command::new(cli_path()).args(["check", "-o", "json", path]).current_dir(&folder), ""),
            "exposed-key",
        )
    };
    assert_eq!(found("."), ["./30/leak.yaml:7"]);
    assert_eq!(found("0"), [format!("0/{}leak.yaml:7", "a/".repeat(30))]);
}

#[test]
fn when_git_will_not_say_what_it_tracks_that_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    for (name, text) in [("inner/.gitignore", "*.key"), ("inner/a.key", &*CA.key)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for line in ["git init", "git init inner", "git -C inner add --force a.key"] {
        run(&mut pki_contract_e2e::process::program(folder.path(), line), "").ok();
    }
    let check = |is_another_users: &str| {
        let mut command = pki_contract_e2e::process::program(folder.path(), cli_path().to_str().unwrap());
        command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", is_another_users).env("GIT_CONFIG_NOSYSTEM", "1");
        run(command.args(["check", "--repository", "-o", "json", "."]), "")
    };
    assert_eq!(findings(&check("0"))[0]["name"], "inner/a.key");
    let refused = check("1");
    assert!(refused.status == 2 && refused.err.contains("safe.directory"), "{refused:?}");
}

#[test]
fn a_file_that_cannot_be_searched_is_unchecked() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.xz"), b"\xfd7zXZ\0 and the rest of it").unwrap();
    fs::File::create(folder.path().join("disk.img")).unwrap().set_len((1 << 30) + 1).unwrap();
    let result = run(
        Command::new(cli_path()).args(["check", "--repository", "-o", "json", "."]).current_dir(&folder),
        "",
    );
    assert_eq!(places(&result, "unchecked"), ["./a.xz:1", "./disk.img:1"]);
}

#[test]
fn one_key_in_a_helm_release_is_one_finding() {
    let release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a")
        .with("/spec", json!({"values": {"key": LEAF.key}}));
    for (settings, rule) in [("", "committed-key"), ("rules: {committed-key: 'off'}", "inline-key")] {
        let result =
            cli("check --repository -o json -s s -", &[("s", settings.as_bytes())], release.to_string());
        assert_eq!(findings(&result).iter().map(|finding| &finding["rule"]).collect::<Vec<_>>(), [rule]);
    }
}

#[test]
fn a_key_is_found_in_a_large_file_and_in_a_store_with_no_password() {
    let mut random = fastrand::Rng::with_seed(1);
    let hashes: String =
        (0..70_000).map(|_| format!("{:032x}{:032x}\n", random.u128(..), random.u128(..))).collect();
    let (large, store) = (hashes + &CA.key, pki_contract_e2e::containers::key_store(&LEAF, "", false));
    let result = cli("check --repository -o json .", &[("a.sql", large.as_bytes()), ("b.p12", &store)], "");
    assert_eq!(places(&result, "committed-key"), ["./a.sql:70001", "./b.p12:1"]);
}

#[test]
fn each_of_many_keys_has_its_own_line_and_pin() {
    let keys: Vec<_> = (0..40).map(|seed| Spec { seed, ..Spec::leaf("a") }.self_signed().key).collect();
    let result = cli("check --repository -o json .", &[("keys", keys.concat().as_bytes())], "");
    let lines: Vec<_> =
        (0..40).map(|number| format!("./keys:{}", 1 + number * keys[0].lines().count())).collect();
    assert_eq!(places(&result, "committed-key"), lines);
    let pins: std::collections::HashSet<_> =
        findings(&result).iter().map(|finding| finding["about"]["pin"].to_string()).collect();
    assert_eq!(pins.len(), 40);
}

#[test]
fn unencrypted_keys_are_found_in_any_file_at_their_line() {
    let two = format!("# keys\n{}{}{}", CA.key, CA.crt, LEAF.key);
    let second = 2 + CA.key.lines().count() + CA.crt.lines().count();
    let values = format!("image: a\ntls:\n  key: {}\nport: 1\n", b64(&CA.key));
    let wide: Vec<u8> = format!("\u{feff}\r\n{}", CA.key).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let encrypted = armour("ENCRYPTED PRIVATE KEY", &[0x30; 200]);
    let files: [(&str, &[u8]); 7] = [
        ("ca.crt", CA.crt.as_bytes()),
        ("encrypted.pem", encrypted.as_bytes()),
        ("key.der", &CA.traditional_der),
        ("main.go", b"const header = \"-----BEGIN PRIVATE KEY-----\"\n"),
        ("two.pem", two.as_bytes()),
        ("values.yaml", values.as_bytes()),
        ("wide.txt", &wide),
    ];
    let result = cli("check --repository -o json .", &files, "");
    assert_eq!(
        places(&result, "committed-key"),
        ["./key.der:1", "./two.pem:2", &format!("./two.pem:{second}"), "./values.yaml:3", "./wide.txt:2"]
    );
    assert_eq!(findings(&cli("check -o json .", &files, "")).len(), 0);
}

#[test]
fn committed_key_follows_actions_and_exceptions() {
    let manifest = leak().replace("tenant-a", "shop");
    let check = |flags: &str, settings: &str| {
        let files =
            [("s", settings.as_bytes()), ("test/a.key", CA.key.as_bytes()), ("b.yaml", manifest.as_bytes())];
        let result = cli(&format!("check --repository -o json -s s {flags}."), &files, "");
        (result.status, places(&result, "committed-key").join(" "))
    };
    let both = "./b.yaml:8 ./test/a.key:1".to_owned();
    assert_eq!(check("", ""), (1, both.clone()));
    assert_eq!(check("--fail-on warn ", "warnOnly: true"), (1, both.clone()));
    assert_eq!(check("", "rules: {committed-key: warn}"), (0, both));
    assert_eq!(check("", "rules: {committed-key: 'off'}"), (0, String::new()));
    let except = |scope| format!("exceptions: [{{rules: [committed-key], {scope}, reason: a}}]");
    assert_eq!(check("", &except("namespaces: ['*'], names: [test/*]")).1, "./b.yaml:8");
    assert_eq!(check("", &except("namespaces: [shop], names: [redis-*]")).1, "./test/a.key:1");
}

#[test]
fn a_baseline_knows_a_file_however_its_folder_is_typed() {
    let key = ("certs/a.key", CA.key.as_bytes());
    let known = cli("check --repository -o json .", &[key], "").out;
    let again = cli(
        "check --repository --fail-on warn --baseline known certs/../certs",
        &[key, ("known", known.as_bytes())],
        "",
    );
    assert!(again.status == 0 && again.out.contains("The baseline silences 1 finding"), "{again:?}");
}

#[test]
fn a_baseline_hides_what_was_known_and_nothing_else() {
    let known = cli("check -o json a.yaml", &[("a.yaml", leak().as_bytes())], "").out;
    let since = |text: String| {
        cli(
            "check --baseline known.json b.yaml",
            &[("b.yaml", text.as_bytes()), ("known.json", known.as_bytes())],
            "",
        )
    };
    let moved = since(format!("# moved\n\n{}", leak()));
    assert!(moved.status == 0 && moved.out.contains("The baseline silences 1 finding"), "{moved:?}");
    assert_eq!(moved.err, "");
    let twice = since(format!("{}---\n{}", leak(), leak()));
    assert!(twice.status == 1 && twice.out.ends_with("1 denial, 0 warnings\n"), "{twice:?}");
    let other = since(leak().replace("  k:", "  j:"));
    assert!(
        other.status == 1 && other.err.contains("1 stale finding, no longer found: [exposed-key]"),
        "{other:?}"
    );
    let wrong = cli("check --baseline b -", &[("b", b"{\"findings\": \"hunter2\"}")], leak());
    assert!(wrong.status == 2 && wrong.err.contains("not a baseline") && !wrong.err.contains("hunter2"));
}

#[test]
fn a_baseline_knows_a_list_item_by_its_value() {
    let settings = b"certificates: [{match: {namespaces: ['*']}, allow: {dnsNames: ['*.example.org']}}]";
    let asking = |names: &str| certificate("a", "Issuer/a", &format!("{{dnsNames: [{names}]}}")).to_string();
    let known = cli("check -o json -s s -", &[("s", settings)], asking("a.test")).out;
    let since =
        |names| cli("check -s s --baseline k -", &[("s", settings), ("k", known.as_bytes())], asking(names));
    assert_eq!(["a.example.org, a.test", "b.test"].map(|names| since(names).status), [0, 1]);
}

#[test]
fn stale_exceptions_are_named() {
    let settings = b"exceptions:
- {rules: [exposed-key], namespaces: [tenant-a], reason: over, until: 2020-01-01}
- {rules: [exposed-key], namespaces: [tenant-a], reason: in use}
- {rules: [exposed-key], namespaces: [tenant-b], reason: mended}
- {rules: [committed-key], namespaces: ['*'], reason: not tried}";
    let result = cli("check -s s -", &[("s", settings)], leak());
    assert!(result.status == 0 && result.out.contains("Exceptions silence 1 finding"), "{result:?}");
    assert_eq!(
        result.err,
        "note: exceptions[0] (over) is stale: it has expired\n\
         note: exceptions[2] (mended) is stale: it silences nothing in this input\n"
    );
}

#[test]
fn text_is_worst_first_and_fits_a_few_screens() {
    let mut objects: Vec<_> =
        (0..500).map(|team| tls(&format!("web-{team}"), &LEAF).within("tenant-a")).collect();
    objects.push(yaml(&leak()));
    let input = json!(objects).to_string();
    let short = cli("check --at 2999-01-01 -", &[], &input).out;
    assert!(short.starts_with("exposed-key, 1 denial.") && short.lines().count() < 100, "{short}");
    assert!(short.contains("expired, 500 warnings.") && short.contains("... and 461 more"), "{short}");
    assert_eq!(cli("check --all --at 2999-01-01 -", &[], &input).out.matches("warn [expired]").count(), 500);
}

#[test]
fn colour_needs_a_terminal_or_a_request() {
    let has_colour = |variables: &[(&str, &str)]| {
        let mut command = Command::new(cli_path());
        run(command.args(["check", "-"]).env_clear().envs(variables.iter().copied()), leak())
            .out
            .contains('\u{1b}')
    };
    let forced = ("CLICOLOR_FORCE", "1");
    assert_eq!([&[][..], &[forced], &[forced, ("NO_COLOR", "1")]].map(has_colour), [false, true, false]);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(cli(&format!("completions {shell}"), &[], "").ok().contains("fail-on"), "{shell}");
    }
}
