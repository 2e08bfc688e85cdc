//! Arguments that several commands share.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use pki_contract_offline::{Manifests, Policy, is_subdomain};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::cluster;
use crate::console::Console;
use crate::files::{self, Excluded, Roots, Selection};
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
const FOR_FILES: [&str; 5] = ["paths", "namespace", "exclude", "tracked", "allow_empty"];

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
    /// Give up on a cluster that is not read by then, such as 90s or 5m
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration)]
    pub timeout: Duration,
    /// The namespace of objects that name none [default: default]
    #[arg(short, long, value_name = "NS", value_parser = object_name)]
    namespace: Option<String>,
    /// Leave out paths that match, as a line of .gitignore would; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// In a folder, read only the files that Git tracks or has staged
    #[arg(long)]
    tracked: bool,
    /// Accept a file or standard input that holds no Kubernetes object
    #[arg(long)]
    allow_empty: bool,
    /// The paths hold all of a cluster, so an object that they lack does not exist
    #[arg(long)]
    whole: bool,
}

/// What only `check` does with files.
#[derive(Args, Default)]
pub struct Repository {
    /// Also search every file, manifest or not, for private keys
    #[arg(long, conflicts_with_all = ["cluster", "context"])]
    repository: bool,
    /// Run kustomize on each kustomization that no other includes, and judge each as a cluster
    #[arg(long, conflicts_with_all = ["cluster", "context"])]
    kustomize: bool,
}

impl Input {
    /// Reports what it could not read, which makes the exit status 2, and what it passed over.
    pub fn read(&self, console: &mut Console) -> io::Result<Manifests> {
        let manifests = self.read_repository(console, &Repository::default())?;
        if manifests.is_namespace_assumed && manifests.without_namespace() > 0 {
            console.note(remarks::namespace_assumed(&manifests));
        }
        if manifests.misnamed().next().is_some() {
            console.note(remarks::misnamed(&manifests));
        }
        for line in remarks::passed_over(&manifests.passed_over) {
            console.note(format_args!("passed over {line}"));
        }
        Ok(manifests)
    }

    pub fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }

    pub fn roots(&self) -> Roots {
        Roots::new(&self.paths)
    }

    /// As `read`, for a command that has its own notes, and its own summary of what was passed over.
    pub fn read_repository(&self, console: &mut Console, flags: &Repository) -> io::Result<Manifests> {
        if self.cluster || self.context.is_some() {
            let mut manifests = cluster::read(console, self.context.as_deref(), self.timeout)?;
            manifests.sort();
            remarks::unreadable(console, &manifests.unreadable);
            return Ok(manifests);
        }
        let selection = Selection {
            paths: &self.paths,
            excluded: Excluded::new(&self.exclude)?,
            namespace: self.namespace(),
            is_tracked_only: self.tracked,
            searches_keys: flags.repository,
            runs_kustomize: flags.kustomize,
        };
        let mut manifests = Manifests::new(selection.namespace);
        manifests.allow_empty = self.allow_empty;
        manifests.is_whole = self.whole;
        manifests.is_namespace_assumed = self.namespace.is_none();
        files::read(&selection, &mut manifests)?;
        remarks::unreadable(console, &manifests.unreadable);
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

/// As kubectl's `--request-timeout`: a number alone is seconds, and 0 is no limit.
fn duration(text: &str) -> Result<Duration, &'static str> {
    const FOR_EVER: Duration = Duration::from_secs(100 * 365 * 86_400);
    let parsed = text.parse::<kube::core::Duration>().or_else(|_| format!("{text}s").parse());
    let parsed =
        parsed.ok().filter(|parsed| !parsed.is_negative()).ok_or("write a time such as 90s or 5m")?;
    Ok(Some(Duration::from(parsed))
        .filter(|time| !time.is_zero())
        .map_or(FOR_EVER, |time| time.min(FOR_EVER)))
}

/// An empty or misspelt namespace would match no entry, and so pass everything.
pub fn object_name(text: &str) -> Result<String, &'static str> {
    is_subdomain(text).then(|| text.into()).ok_or("write a Kubernetes name: small letters, digits and dashes")
}
