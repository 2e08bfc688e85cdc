//! The commands in a page of the manual, and a folder in which to run them as a reader would.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::process::{program, run};
use crate::{cli_path, project};

/// A line of a `console` block that starts with `$`, and the lines below it.
pub struct Step {
    pub command: String,
    shown: Vec<String>,
}

pub fn steps(page: &str) -> Vec<Step> {
    let text = fs::read_to_string(project(page)).expect("the page exists");
    let blocks = text.split("```console\n").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0));
    let mut steps = Vec::<Step>::new();
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push(Step { command: command.into(), shown: Vec::new() }),
            None => steps.last_mut().expect("a block starts with a command").shown.push(line.into()),
        }
    }
    steps
}

/// Holds `examples` and `deploy`, as a checkout does.
pub fn checkout() -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    for name in ["examples", "deploy"] {
        std::os::unix::fs::symlink(project(name), folder.path().join(name)).expect("a link");
    }
    folder
}

/// A shell in the folder, with the command line on its PATH.
pub fn shell(folder: &Path) -> Command {
    let built = cli_path().parent().map(Path::to_owned);
    let path = env::var_os("PATH").unwrap_or_default();
    let mut shell = program(folder, "sh -c");
    shell.env("PATH", env::join_paths(built.into_iter().chain(env::split_paths(&path))).expect("a PATH"));
    shell
}

impl Step {
    pub fn is_a_build(&self) -> bool {
        ["make ", "cargo "].iter().any(|program| self.command.starts_with(program))
    }

    pub fn is_about_a_cluster(&self) -> bool {
        ["--cluster", "kubectl ", "helm "].iter().any(|word| self.command.contains(word))
    }

    /// Runs it, and says how it differs from the page. It must succeed unless the page shows an error.
    pub fn run(&self, mut shell: Command) -> Result<(), String> {
        let result = run(shell.arg(format!("exec 2>&1\n{}", self.command)), "");
        let is_meant_to_fail = self.shown.iter().any(|line| line.starts_with("Error"));
        let mut printed = result.out.lines();
        // Three dots stand for the rest of a line, or for whole lines.
        let missing = self.shown.iter().find(|shown| match shown.strip_suffix("...") {
            Some("") => false,
            Some(start) => !printed.any(|line| line.starts_with(start)),
            None => !printed.any(|line| line == *shown),
        });
        match missing {
            None if (result.status != 0) == is_meant_to_fail => Ok(()),
            None => Err(format!("`{}` exited {}:\n{}", self.command, result.status, result.out)),
            Some(line) => Err(format!("`{}` did not print `{line}`:\n{}", self.command, result.out)),
        }
    }
}
