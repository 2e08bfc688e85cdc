//! What depends on one row.

use std::collections::HashSet;

use super::Holding;
use crate::Place;
use crate::index::Index;

impl Holding {
    /// For a distinct row, what mounts or serves any of its holders. A Deployment stands for its Pods.
    pub fn users<'a>(&self, index: &Index<'a>) -> Vec<&'a Place> {
        let places: HashSet<_> = self.holders.iter().map(|held| &held.place).collect();
        let holders: Vec<_> = index
            .holders()
            .map(|(_, holder)| holder)
            .filter(|holder| places.contains(&holder.object.place))
            .collect();
        let mounts = holders.iter().flat_map(|holder| index.consumers.mounts_of_object(holder.object));
        let secrets = holders.iter().filter(|holder| holder.is_secret());
        let secrets: HashSet<_> = secrets.map(|holder| (holder.namespace(), holder.name())).collect();
        let servers = index.consumers.servers.iter().filter(|server| {
            server.secrets.iter().any(|named| secrets.contains(&(&*named.namespace, &*named.name)))
        });
        let users =
            mounts.map(|(workload, _)| workload.controller).chain(servers.map(|server| server.object));
        let mut listed = HashSet::new();
        users.map(|object| &object.place).filter(|place| listed.insert(*place)).collect()
    }
}
