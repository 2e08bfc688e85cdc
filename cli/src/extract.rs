//! `extract`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use pki_contract_offline::Manifests;

use crate::args::{now, object_name};
use crate::console::{Console, Status};
use crate::files;
use crate::output::BOLD;
use crate::remarks;

/// Turn a key-bearing CA Secret into the key-free RELEASE.tenant-ca
#[derive(Args)]
#[command(
    after_help = "Example:\n  kubectl get secret db-ca -n team-a -o yaml | pki-contract extract --release db -"
)]
pub struct Extract {
    /// The release whose CA it is, such as postgres-demo
    #[arg(long, value_parser = object_name)]
    release: String,
    /// The data key that holds the CA certificate
    #[arg(long, default_value = "ca.crt")]
    key: String,
    /// A file with one Secret, or - for standard input
    path: PathBuf,
}

impl Extract {
    pub fn run(self, console: &mut Console) -> io::Result<()> {
        let mut manifests = Manifests::new("default");
        files::read_path(self.path, &mut manifests)?;
        remarks::unreadable(console, &manifests.unreadable);
        if !manifests.unreadable.is_empty() {
            return Err(io::Error::other("nothing was extracted"));
        }
        match manifests.extract(&self.release, &self.key, now()) {
            Ok(anchor) => {
                console.note(
                    "the tenant gets it only if the application's ApplicationDefinition includes its name or its \
                    tenant-ca label under spec.secrets",
                );
                if anchor.owners.is_empty() {
                    console.note("it has no owner, so delete it yourself when the release goes");
                }
                write!(console, "{anchor}")
            }
            Err(refusal) => {
                console.fail(Status::Denied);
                console.remark("refused", BOLD, refusal);
                Ok(())
            }
        }
    }
}
