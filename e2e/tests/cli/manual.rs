//! The manual's commands that need no cluster, and its links. `tools/manual.rs` runs the other commands.

use std::fs;
use std::path::PathBuf;

use pki_contract_e2e::manual::{checkout, shell, steps};
use pki_contract_e2e::project;

/// These build the project, so `.ci/run`, `make test-oci` and `make test-install` run them.
const BUILDS: [&str; 4] = ["make test", "make web", "make push", "cargo install"];

#[test]
fn the_readme_and_the_tutorial_print_what_they_show() {
    for page in ["README.md", "docs/tutorial.md"] {
        let (folder, mut ran) = (checkout(), 0);
        for mut step in steps(page) {
            if step.command.starts_with("make run") {
                step.command = "run".into();
            } else if step.is_about_a_cluster() || BUILDS.iter().any(|build| step.command.starts_with(build))
            {
                continue;
            }
            step.run(shell(folder.path())).unwrap_or_else(|difference| panic!("{page}: {difference}"));
            ran += 1;
        }
        assert!(ran > 2, "{page} has lost its commands");
    }
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut pages: Vec<PathBuf> =
        fs::read_dir(project("docs")).unwrap().map(|file| file.unwrap().path()).collect();
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(project("README.md"));
    let mut broken = Vec::new();
    for page in &pages {
        let text = fs::read_to_string(page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let content = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = content.lines().filter(|line| line.starts_with('#'));
            let has_heading =
                wanted.is_empty() || headings.any(|line| anchor(line.trim_start_matches('#')) == wanted);
            if !target.exists() || !has_heading {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
