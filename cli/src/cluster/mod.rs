//! `--cluster`: the objects of a live cluster. Every request is a GET.

mod connect;
mod failure;

use std::collections::BTreeMap;
use std::io;

use indicatif::ProgressBar;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use kube::Client;
use kube::api::ListParams;
use kube::core::Request;
use pki_contract_offline::Manifests;
use pki_contract_offline::input::cluster::Page;
use pki_contract_offline::input::{UnlistedKind, kinds};

use crate::output::spinner;

/// A Secret may hold 1 MiB, and a page is in memory whole.
const PAGE_SIZE: u32 = 250;

/// A kind as this cluster serves it.
struct Served {
    api_version: String,
    plural: String,
}

impl Served {
    fn url(&self) -> String {
        let root = if self.api_version.contains('/') { "apis" } else { "api" };
        format!("/{root}/{}/{}", self.api_version, self.plural)
    }

    /// As `kubectl get` and `kubectl auth can-i` take it.
    fn resource(&self) -> String {
        match self.api_version.split_once('/') {
            Some((group, _)) => format!("{}.{group}", self.plural),
            None => self.plural.clone(),
        }
    }
}

/// Gives all of the cluster or an error, since a part of it could look clean.
pub fn read(context: Option<&str>) -> io::Result<Manifests> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let progress = spinner();
    let manifests = runtime.block_on(async {
        let (client, context) = connect::client(context).await?;
        let reader = Reader { client, source: format!("cluster {context}"), progress: &progress };
        reader.read().await.map_err(|problem| format!("{}: {problem}", reader.source))
    });
    progress.finish_and_clear();
    manifests.map_err(io::Error::other)
}

struct Reader<'a> {
    client: Client,
    /// Stands where a file's name would.
    source: String,
    progress: &'a ProgressBar,
}

impl Reader<'_> {
    async fn read(&self) -> Result<Manifests, String> {
        self.progress.set_message("asking the cluster for its kinds");
        let served = self.discover().await.map_err(|error| failure::describe(&error))?;
        let mut manifests = Manifests::new("default");
        manifests.is_whole_cluster = true;
        manifests.is_whole = true;
        let mut forbidden = Vec::new();
        for ((group, kind), served) in served {
            match self.list(&served, kind, &mut manifests).await {
                Ok(()) => manifests.add_kind(group, kind),
                Err(kube::Error::Api(status)) if status.code == 403 && kinds::is_optional(group, kind) => {
                    let source = self.source.as_str().into();
                    manifests.unlisted.push(UnlistedKind { group, kind, plural: served.plural, source });
                }
                Err(kube::Error::Api(status)) if status.code == 403 => forbidden.push(served.resource()),
                Err(error) => {
                    return Err(format!("listing {}: {}", served.resource(), failure::describe(&error)));
                }
            }
        }
        if !forbidden.is_empty() {
            let kinds = forbidden.join(", ");
            return Err(format!("this account may not list {kinds}; grant `list` on them in all namespaces"));
        }
        Ok(manifests)
    }

    /// Asks only for the groups that are needed, so that a broken metrics server does not matter.
    async fn discover(&self) -> kube::Result<BTreeMap<(&'static str, &'static str), Served>> {
        let mut lists = vec![self.client.list_core_api_resources("v1").await?];
        for group in self.client.list_api_groups().await?.groups {
            if kinds::listed().any(|(name, _)| name == group.name) {
                for version in versions(group) {
                    lists.push(self.client.list_api_group_resources(&version).await?);
                }
            }
        }
        let served = kinds::listed().filter_map(|(group, kind)| {
            Some(((group, kind), lists.iter().find_map(|list| find(list, group, kind))?))
        });
        Ok(served.collect())
    }

    async fn list(&self, served: &Served, kind: &str, manifests: &mut Manifests) -> kube::Result<()> {
        let mut parameters = ListParams::default().limit(PAGE_SIZE);
        loop {
            let so_far = manifests.objects.len();
            self.progress.set_message(format!("listing {} ({so_far} objects so far)", served.resource()));
            let request = Request::new(served.url()).list(&parameters).map_err(kube::Error::BuildRequest)?;
            let json = self.client.request_text(request).await?;
            let page = Page { source: &self.source, api_version: &served.api_version, kind, json: &json };
            parameters.continue_token = manifests.read_page(&page).map_err(kube::Error::SerdeError)?;
            if parameters.continue_token.is_none() {
                return Ok(());
            }
        }
    }
}

/// The preferred one first. Some kinds of a group are served only in another.
fn versions(group: APIGroup) -> Vec<String> {
    let preferred = group.preferred_version.map(|version| version.group_version);
    let mut versions: Vec<_> = group.versions.into_iter().map(|version| version.group_version).collect();
    versions.sort_by_key(|version| Some(version) != preferred.as_ref());
    versions
}

fn find(list: &APIResourceList, group: &str, kind: &str) -> Option<Served> {
    if list.group_version.split_once('/').map_or("", |(group, _)| group) != group {
        return None;
    }
    // A subresource, such as `pods/status`, has its parent's kind.
    let resource =
        list.resources.iter().find(|resource| resource.kind == kind && !resource.name.contains('/'))?;
    Some(Served { api_version: list.group_version.clone(), plural: resource.name.clone() })
}
