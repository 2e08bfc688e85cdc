//! The edges that the rows of the table of ways give.

use pki_contract::internals::access::{Extent, Power, TABLE, Way};

use super::bindings::{Bindings, CLUSTER};
use super::edge::{Edge, scopes_of, through};
use super::pods::entered_by_name;
use super::search::{Graph, Search};
use super::{KeySecret, Reach, grant};

/// The ways that the bindings of a scope open to every Secret in it.
pub fn to_every_secret<'a>(Graph { bindings, deputies, .. }: Graph<'_, 'a>, scope: &str) -> Vec<Edge<'a>> {
    let mut edges = by_rows(bindings, Extent::Named, scope);
    edges.extend(by_rows(bindings, Extent::Every, scope));
    edges.extend(grant::to_every_secret(bindings, scope));
    edges.extend(deputies.within(bindings, scope));
    edges
}

/// One for each binding of the scope that grants a power of this extent on every object.
pub fn by_rows<'a>(bindings: &Bindings, extent: Extent, scope: &str) -> Vec<Edge<'a>> {
    let rows =
        TABLE.iter().filter_map(|row| Some((row.power, row.opens.filter(|(_, own)| *own == extent)?.0)));
    rows.flat_map(|(power, way)| bindings.on_all(way, power, scope)).collect()
}

impl<'a> Reach<'_, 'a> {
    /// The ways to this Secret that are not ways to every Secret of the cluster.
    pub(super) fn own_edges(&self, bindings: &Bindings<'a>, key: &KeySecret) -> Vec<Edge<'a>> {
        let mut edges = to_every_secret(self.graph(bindings), key.namespace);
        edges.extend(self.by_name(bindings, key));
        Search::new(self.graph(bindings), edges).finish()
    }

    /// The first steps to this Secret that do not lead to all of its namespace.
    pub(super) fn by_name(&self, bindings: &Bindings<'a>, key: &KeySecret) -> Vec<Edge<'a>> {
        let mut edges = bindings.on_named(Way::Read, Power::ReadSecrets, key.namespace, key.name);
        edges.extend(self.entries(bindings, key));
        edges.extend(self.transfers.edges(bindings, &self.namespaces, key));
        edges
    }

    /// The ways into a Pod that has the key.
    fn entries(&self, bindings: &Bindings<'a>, key: &KeySecret) -> Vec<Edge<'a>> {
        let into_any =
            || scopes_of(key.namespace).flat_map(|scope| by_rows(bindings, Extent::Mounted, scope));
        let Some(contents) = self.pods.within(key.namespace).filter(|all| !all.running_as.is_empty()) else {
            let may_have_pods = !self.index.manifests.has_all("", "Pod");
            return into_any().filter(|_| may_have_pods).map(|edge| edge.certain_if(false)).collect();
        };
        let mounts = contents.mounts.get(key.name).into_iter().flatten();
        let pods: Vec<_> = mounts.filter(|(_, fields)| key.is_in(fields)).map(|(pod, _)| *pod).collect();
        let mut edges = entered_by_name(bindings, Way::Exec, key.namespace, &pods);
        if let Some(first) = pods.first() {
            edges.extend(through(into_any().collect(), first));
        }
        edges
    }

    /// The ways to every key that depend on what no object shows: whether a privileged Pod is admitted and
    /// lands on a node that has the key, and whether the Secret is written again.
    pub(super) fn unseen(&self) -> &[Edge<'a>] {
        self.unseen.get_or_init(|| {
            let mut edges = by_rows(&self.bindings, Extent::Unseen, CLUSTER);
            for namespace in self.namespaces.admitting_privileged_pods() {
                edges.extend(through(
                    self.bindings.on_all(Way::Host, Power::RunPods, &namespace.place.name),
                    namespace,
                ));
            }
            let direct = edges.into_iter().map(|edge| edge.certain_if(false)).collect();
            self.followed_alike(&self.bindings, direct)
        })
    }

    /// The edges and all that lead to them, each called by the way that its chain ends in.
    pub(super) fn followed_alike(&self, bindings: &Bindings<'a>, direct: Vec<Edge<'a>>) -> Vec<Edge<'a>> {
        let mut named = Vec::<Edge>::new();
        for edge in Search::new(self.graph(bindings), direct).finish() {
            let onward = edge.next.as_ref().and_then(|next| named.get(next.edge?));
            named.push(Edge { way: onward.map_or(edge.way, |onward| onward.way), ..edge });
        }
        named
    }
}
