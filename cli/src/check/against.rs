//! The stored objects that the input is a change to.

use std::io;
use std::path::PathBuf;

use clap::Args;
use pki_contract_offline::Manifests;

use crate::args::Input;
use crate::console::Console;
use crate::{cluster, files, remarks};

/// The input is then neither a cluster nor, as with `--kustomize`, several.
const WHOLE_INPUTS: [&str; 3] = ["cluster", "context", "kustomize"];

#[derive(Args)]
pub struct Against {
    /// Take the input as a change to the objects in this file or folder, and report only what is new
    #[arg(long, value_name = "PATH", conflicts_with_all = WHOLE_INPUTS)]
    against: Option<PathBuf>,
    /// The same against the kubeconfig's current cluster, or with =NAME against that context's
    #[arg(
        long,
        value_name = "NAME",
        num_args = 0..=1,
        require_equals = true,
        conflicts_with = "against",
        conflicts_with_all = WHOLE_INPUTS
    )]
    against_cluster: Option<Option<String>>,
}

impl Against {
    /// Reports what it could not read, which makes the exit status 2.
    pub fn read(
        &self,
        console: &mut Console,
        input: &Input,
        change: &Manifests,
    ) -> io::Result<Option<Manifests>> {
        let mut stored = match (&self.against, &self.against_cluster) {
            (Some(path), _) => {
                let mut stored = Manifests::new(input.namespace());
                (stored.is_whole, stored.is_namespace_assumed) =
                    (change.is_whole, change.is_namespace_assumed);
                files::read_path(path.clone(), &mut stored)?;
                stored
            }
            (None, Some(context)) => cluster::read(console, context.as_deref(), input.timeout)?,
            (None, None) => return Ok(None),
        };
        remarks::unreadable(console, &stored.unreadable);
        stored.sort();
        Ok(Some(stored))
    }
}
