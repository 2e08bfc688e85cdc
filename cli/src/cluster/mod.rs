//! `--cluster`: the objects of a live cluster. Every request to it is a GET.

mod api;
mod credentials;
mod discovery;
mod failure;
mod kubeconfig;
mod plugin;
mod proxy;

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use pki_contract_offline::Manifests;
use pki_contract_offline::input::cluster::{Listing, Page};
use pki_contract_offline::input::{UnlistedKind, kinds};

use crate::console::Console;
use crate::output::spinner;
use api::Api;
use discovery::Served;
use failure::Failure;

/// The API server holds a page in memory whole, and a Secret may have 1 MiB.
const PAGE_SIZE: u32 = 250;
/// How often a list starts over because its next page has expired.
const MOST_RESTARTS: usize = 3;

/// Gives all of the cluster or an error, since a part of it could look clean.
pub fn read(console: &Console, context: Option<&str>, timeout: Duration) -> io::Result<Manifests> {
    let deadline = Instant::now() + timeout;
    let (config, context) = kubeconfig::load(context).map_err(io::Error::other)?;
    let source: Arc<str> = format!("cluster {context}").into();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // It draws nothing before its first message, and so leaves the terminal to a plugin's questions.
    let progress = std::cell::LazyCell::new(spinner);
    let on_delay = || {
        progress.suspend(|| {
            console.note(format_args!("{source} is slow to answer; waiting for it until --timeout"))
        });
    };
    let manifests = Api::connect(&runtime, config, deadline, &on_delay)
        .map_err(|failure| failure.to_string())
        .and_then(|api| Reader { api, source: &source, progress: &progress }.read());
    progress.finish_and_clear();
    // Dropping it would wait for a name look-up that hangs.
    runtime.shutdown_background();
    manifests.map_err(|problem| io::Error::other(format!("{source}: {problem}")))
}

struct Reader<'a> {
    api: Api<'a>,
    /// Stands where a file's name would.
    source: &'a Arc<str>,
    progress: &'a ProgressBar,
}

impl Reader<'_> {
    fn read(&self) -> Result<Manifests, String> {
        self.progress.set_message("asking the cluster for its kinds");
        let mut manifests = Manifests::new("default");
        manifests.is_whole_cluster = true;
        manifests.is_whole = true;
        let mut forbidden = Vec::new();
        for served in discovery::discover(&self.api).map_err(|failure| failure.to_string())? {
            let Served { group, kind, .. } = served;
            let so_far = manifests.objects.len();
            self.progress.set_message(format!("listing {} ({so_far} objects so far)", served.resource()));
            match self.list(&served) {
                Ok(pages) => {
                    manifests.add_kind(group, kind);
                    pages.into_iter().for_each(|page| manifests.add_page(page));
                }
                Err(failure) if failure.has_status(403) && kinds::is_optional(group, kind) => {
                    let source = self.source.clone();
                    manifests.unlisted.push(UnlistedKind { group, kind, plural: served.plural, source });
                }
                Err(failure) if failure.has_status(403) => forbidden.push(served.resource()),
                Err(failure) => return Err(format!("listing {}: {failure}", served.resource())),
            }
        }
        if !forbidden.is_empty() {
            let kinds = forbidden.join(", ");
            return Err(format!("this account may not list {kinds}; grant `list` on them in all namespaces"));
        }
        Ok(manifests)
    }

    fn list(&self, served: &Served) -> Result<Vec<Page>, Failure> {
        for _ in 0..MOST_RESTARTS {
            match self.pages(served) {
                Err(failure) if failure.has_status(410) => {}
                done => return done,
            }
        }
        self.pages(served)
    }

    fn pages(&self, served: &Served) -> Result<Vec<Page>, Failure> {
        let listing = Listing { source: self.source, api_version: &served.api_version, kind: served.kind };
        let first = format!("{}?limit={PAGE_SIZE}", served.url());
        let (mut pages, mut tokens, mut url) = (Vec::new(), HashSet::new(), first.clone());
        loop {
            let mut page = self.api.get(&url, |answer| listing.read_page(answer))?;
            let next = page.next.take();
            pages.push(page);
            let Some(token) = next else { return Ok(pages) };
            url = format!("{first}&continue={}", utf8_percent_encode(&token, NON_ALPHANUMERIC));
            if !tokens.insert(token) {
                return Err(Failure::Lasting(
                    "the server repeats a continue token, so the list has no end".into(),
                ));
            }
        }
    }
}
