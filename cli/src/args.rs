//! Arguments that several commands share.

use std::io;
use std::path::PathBuf;

use clap::Args;
use pki_contract_offline::input::KeySearch;
use pki_contract_offline::{Manifests, Policy, is_subdomain};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::cluster;
use crate::console::Console;
use crate::files::{self, Excluded, Visitor};
use crate::output::{count, location};
use crate::remarks;

#[derive(Args)]
pub struct Settings {
    /// The policy's settings, in YAML or JSON [default: the Cozystack contract]
    #[arg(short, long, value_name = "FILE")]
    pub settings: Option<PathBuf>,
}

impl Settings {
    pub fn policy(&self, console: &Console) -> io::Result<Policy> {
        let Some(path) = &self.settings else { return Policy::new(b"").map_err(io::Error::other) };
        let at_path = |error: String| io::Error::other(format!("{}: {error}", path.display()));
        let bytes = files::read_file(path).map_err(|error| at_path(error.to_string()))?;
        // As `init > FILE` leaves it when the cluster cannot be reached.
        if bytes.is_empty() {
            console.note(format_args!(
                "{} is empty, which means the Cozystack contract; did the command that wrote it fail?",
                path.display()
            ));
        }
        Policy::new(&bytes).map_err(at_path)
    }
}

/// `--namespace` is one of them because, unlike kubectl's, it selects nothing.
const FOR_FILES: [&str; 4] = ["paths", "namespace", "exclude", "allow_empty"];

#[derive(Args)]
pub struct Input {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required_unless_present_any = ["cluster", "context"])]
    paths: Vec<PathBuf>,
    /// Read the kubeconfig's current cluster in place of paths
    #[arg(long, conflicts_with_all = FOR_FILES)]
    cluster: bool,
    /// Read the cluster of this context of the kubeconfig
    #[arg(long, value_name = "NAME", conflicts_with_all = FOR_FILES)]
    context: Option<String>,
    /// The namespace of objects that name none [default: default]
    #[arg(short, long, value_name = "NS", value_parser = object_name)]
    namespace: Option<String>,
    /// Leave out paths that match, as a line of .gitignore would; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Accept a file or standard input that holds no Kubernetes object
    #[arg(long)]
    allow_empty: bool,
    /// The paths hold all of a cluster, so an object that they lack does not exist
    #[arg(long)]
    whole: bool,
}

impl Input {
    /// Reports what it could not read, which makes the exit status 2, and what it passed over.
    pub fn read(&self, console: &mut Console) -> io::Result<Manifests> {
        let manifests = self.read_searching(console, false)?;
        for line in remarks::passed_over(&manifests.passed_over) {
            console.note(format_args!("passed over {line}"));
        }
        Ok(manifests)
    }

    /// As `read`, for a command that has its own summary of what was passed over.
    pub fn read_searching(&self, console: &mut Console, search_keys: bool) -> io::Result<Manifests> {
        let mut search = KeySearch::default();
        let visitor: Visitor = &mut |file, bytes| search.search(file, &files::repository_path(file), bytes);
        let mut manifests = self.read_visiting(console, search_keys.then_some(visitor))?;
        manifests.key_search = search_keys.then_some(search);
        Ok(manifests)
    }

    pub fn read_visiting(&self, console: &mut Console, visitor: Option<Visitor>) -> io::Result<Manifests> {
        if self.cluster || self.context.is_some() {
            let mut manifests = cluster::read(self.context.as_deref())?;
            manifests.sort();
            remarks::unreadable(console, &manifests.unreadable);
            return Ok(manifests);
        }
        let mut manifests = Manifests::new(self.namespace.as_deref().unwrap_or("default"));
        manifests.allow_empty = self.allow_empty;
        manifests.is_whole = self.whole;
        manifests.is_namespace_assumed = self.namespace.is_none();
        files::read(&self.paths, &Excluded::new(&self.exclude)?, &mut manifests, visitor);
        remarks::unreadable(console, &manifests.unreadable);
        let homeless = manifests.without_namespace();
        if homeless > 0 && self.namespace.is_none() {
            console.note(format_args!(
                "{} taken to be in `default`; entries may hold only in other namespaces, so pass --namespace",
                count(homeless, "object")
            ));
        }
        let misnamed: Vec<_> = manifests.misnamed().map(|place| location(&place.file, place.line)).collect();
        if !misnamed.is_empty() {
            console.note(format_args!(
                "entries may miss {} with a name or namespace that Kubernetes would refuse: {}",
                count(misnamed.len(), "object"),
                remarks::first_few(&misnamed)
            ));
        }
        manifests.sort();
        Ok(manifests)
    }
}

#[derive(Args)]
pub struct Clock {
    /// Judge as of this day (YYYY-MM-DD, UTC) or RFC 3339 time
    #[arg(long, value_name = "DATE", value_parser = unix_time)]
    at: Option<i64>,
}

impl Clock {
    /// `--at` or the present, as Unix time.
    pub fn time(&self) -> i64 {
        self.at.unwrap_or_else(now)
    }
}

pub fn now() -> i64 {
    OffsetDateTime::now_utc().unix_timestamp()
}

fn unix_time(text: &str) -> Result<i64, &'static str> {
    let time = OffsetDateTime::parse(text, &Rfc3339)
        .or_else(|_| OffsetDateTime::parse(&format!("{text}T00:00:00Z"), &Rfc3339));
    time.map(OffsetDateTime::unix_timestamp)
        .map_err(|_| "write YYYY-MM-DD, or a time such as 2027-03-31T12:00:00Z")
}

/// An empty or misspelt namespace would match no entry, and so pass everything.
pub fn object_name(text: &str) -> Result<String, &'static str> {
    is_subdomain(text).then(|| text.into()).ok_or("write a Kubernetes name: small letters, digits and dashes")
}
