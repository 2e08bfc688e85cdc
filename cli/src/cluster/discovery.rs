//! Where the cluster serves the kinds that we read.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResourceList};
use pki_contract_offline::input::kinds;

use super::api::Api;
use super::failure::Failure;

/// A kind as this cluster serves it.
pub struct Served {
    pub group: &'static str,
    pub kind: &'static str,
    pub api_version: String,
    pub plural: String,
}

impl Served {
    pub fn url(&self) -> String {
        let root = if self.group.is_empty() { "api" } else { "apis" };
        format!("/{root}/{}/{}", self.api_version, self.plural)
    }

    /// As `kubectl get` and `kubectl auth can-i` take it.
    pub fn resource(&self) -> String {
        if self.group.is_empty() { self.plural.clone() } else { format!("{}.{}", self.plural, self.group) }
    }
}

/// Asks only for the groups that are needed, so that a broken metrics server does not matter.
pub fn discover(api: &Api) -> Result<Vec<Served>, Failure> {
    let resources = |url: &str| api.get(url, |answer| serde_json::from_reader::<_, APIResourceList>(answer));
    let mut lists = vec![resources("/api/v1")?];
    // Any JSON map passes for a list with nothing in it.
    if find(&lists[0], "", "Secret").is_none() {
        return Err(Failure::not_an_api_server());
    }
    let groups: APIGroupList = api.get("/apis", |answer| serde_json::from_reader(answer))?;
    for group in groups.groups {
        if kinds::listed().any(|(name, _)| name == group.name) {
            for version in versions(group) {
                lists.push(resources(&format!("/apis/{version}"))?);
            }
        }
    }
    let served =
        kinds::listed().filter_map(|(group, kind)| lists.iter().find_map(|list| find(list, group, kind)));
    Ok(served.collect())
}

/// The preferred one first. Some kinds of a group are served only in another.
fn versions(group: APIGroup) -> Vec<String> {
    let preferred = group.preferred_version.map(|version| version.group_version);
    let mut versions: Vec<_> = group.versions.into_iter().map(|version| version.group_version).collect();
    versions.sort_by_key(|version| Some(version) != preferred.as_ref());
    versions
}

fn find(list: &APIResourceList, group: &'static str, kind: &'static str) -> Option<Served> {
    if list.group_version.split_once('/').map_or("", |(group, _)| group) != group {
        return None;
    }
    // A subresource, such as `pods/status`, has its parent's kind.
    let resource =
        list.resources.iter().find(|resource| resource.kind == kind && !resource.name.contains('/'))?;
    Some(Served { group, kind, api_version: list.group_version.clone(), plural: resource.name.clone() })
}
