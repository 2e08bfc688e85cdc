//! A search backwards, from the subjects that have a way to those who can act as them.

use std::collections::{BTreeSet, HashMap, HashSet};

use pki_contract::internals::access::{Power, Way};
use pki_contract::internals::resource::rbac::Subject;

use super::bindings::{ALL_ACCOUNTS, Bindings, CLUSTER};
use super::deputy::Deputies;
use super::edge::{Cause, Edge, Next, scopes_of, through};
use super::grant;
use super::pods::{Pods, entered_by_name};

/// All that a search may step through.
#[derive(Clone, Copy)]
pub struct Graph<'r, 'a> {
    pub bindings: &'r Bindings<'a>,
    pub pods: &'r Pods<'a>,
    pub deputies: &'r Deputies<'a>,
    /// Another search has found who can act as these.
    pub settled: &'r HashSet<Subject>,
}

/// Edges that are the same for many subjects, and so are not followed again for each.
#[derive(PartialEq, Eq, Hash)]
enum Batch {
    Power(Power, String),
    Namespace(String),
}

/// Breadth first, so the first chain to each subject is a shortest one, and a cycle ends.
pub struct Search<'r, 'a> {
    graph: Graph<'r, 'a>,
    edges: Vec<Edge<'a>>,
    /// For each edge to another subject, the subject at the far end of its chain.
    ends: HashMap<usize, Subject>,
    /// The edges still to follow. Those that are not plain come last, so that a subject's way is put down
    /// to a setting, or called uncertain, only if it has no other.
    waiting: BTreeSet<(bool, usize)>,
    reached: HashSet<Subject>,
    /// The far ends that each batch has been followed for.
    batches: HashMap<Batch, Vec<Subject>>,
}

impl<'r, 'a> Search<'r, 'a> {
    pub fn new(graph: Graph<'r, 'a>, edges: Vec<Edge<'a>>) -> Self {
        let waiting = edges.iter().enumerate().map(|(at, edge)| (!edge.is_plain(), at)).collect();
        let (ends, reached, batches) = Default::default();
        Self { graph, edges, ends, waiting, reached, batches }
    }

    /// Also finds all who can act as a subject that has every key in any cluster, whatever the input shows.
    pub fn with_control_plane(mut self) -> Self {
        while let Some((false, at)) = self.waiting.first().copied() {
            self.waiting.pop_first();
            self.follow(at);
        }
        let collector = Subject::account("kube-system", "generic-garbage-collector");
        let manager = Subject::user("system:kube-controller-manager");
        for edge in grant::by_client_certificate(self.graph.bindings) {
            self.push(Edge { next: Some(Next { subject: manager.clone(), edge: None }), ..edge });
        }
        // Whoever runs Pods in every namespace has the key by `workload`, and needs no account.
        self.is_new(Batch::Power(Power::RunPods, CLUSTER.into()), &collector);
        for subject in [Subject::group("system:masters"), manager, collector] {
            self.visit(&Next { subject: subject.clone(), edge: None }, &subject);
        }
        self
    }

    /// The edges that it began with, and those of all who can act as their subjects, in any number of steps.
    pub fn finish(mut self) -> Vec<Edge<'a>> {
        while let Some((_, at)) = self.waiting.pop_first() {
            self.follow(at);
        }
        self.edges
    }

    fn push(&mut self, edge: Edge<'a>) {
        self.waiting.insert((!edge.is_plain(), self.edges.len()));
        self.edges.push(edge);
    }

    fn follow(&mut self, at: usize) {
        let Some(edge) = self.edges.get(at) else { return };
        // A transfer's edges already list all who can get at the copy by running a Pod.
        let is_transfer = matches!(edge.cause, Cause::Transfer(_)) && edge.next.is_none();
        let subjects = edge.subjects.clone();
        for subject in subjects.iter().filter(|subject| !is_transfer || subject.as_accounts_group().is_none())
        {
            let end = self.ends.get(&at).unwrap_or(subject).clone();
            self.visit(&Next { subject: subject.clone(), edge: Some(at) }, &end);
        }
    }

    fn visit(&mut self, next: &Next, end: &Subject) {
        if self.graph.settled.contains(&next.subject) || !self.reached.insert(next.subject.clone()) {
            return;
        }
        let onward = next.edge.and_then(|at| self.edges.get(at));
        let is_certain = onward.is_none_or(|edge| edge.is_certain);
        // To close a setting or a transfer also closes the ways that lead to it.
        let cause = onward.map(|edge| edge.cause).filter(|cause| !matches!(cause, Cause::Binding(_)));
        let mut actors = self.actors(&next.subject, end);
        actors.extend_from_slice(self.graph.deputies.acting_as(&next.subject));
        for edge in actors {
            // To act as oneself, by however many steps, opens nothing.
            let edge = edge.only_for(|subject| subject != end && *subject != next.subject);
            let way = if edge.way == Way::Deputy { Way::Deputy } else { Way::Become };
            let cause = cause.unwrap_or(edge.cause);
            self.ends.insert(self.edges.len(), end.clone());
            self.push(Edge { way, cause, next: Some(next.clone()), ..edge.certain_if(is_certain) });
        }
    }

    /// A second end is needed for the subject that was the first.
    fn is_new(&mut self, batch: Batch, end: &Subject) -> bool {
        let ends = self.batches.entry(batch).or_default();
        let is_new = ends.len() < 2 && !ends.contains(end);
        if is_new {
            ends.push(end.clone());
        }
        is_new
    }

    fn on_all(&mut self, power: Power, scope: &str, end: &Subject) -> Vec<Edge<'a>> {
        let is_new = self.is_new(Batch::Power(power, scope.into()), end);
        // A store sends the token of any account of its namespace to the server that it names.
        let way = if power == Power::WriteSecretStores { Way::Deputy } else { Way::Become };
        if is_new { self.graph.bindings.on_all(way, power, scope) } else { Vec::new() }
    }

    /// Those who can act as the subject in one step.
    fn actors(&mut self, subject: &Subject, end: &Subject) -> Vec<Edge<'a>> {
        if let Some((namespace, name)) = subject.as_account() {
            return self.actors_in(namespace, Some(name), end);
        }
        let (power, name) = match subject.as_group() {
            Some(group) => (Power::ImpersonateGroups, group),
            None => (Power::ImpersonateUsers, subject.as_user().unwrap_or_default()),
        };
        let mut edges = self.on_all(power, CLUSTER, end);
        edges.extend(self.graph.bindings.on_named(Way::Become, power, CLUSTER, name));
        if let Some(namespace) = subject.as_accounts_group() {
            edges.extend(self.actors_in(namespace, None, end));
        } else if subject.as_group() == Some(ALL_ACCOUNTS) {
            let scopes = self.graph.bindings.iter().map(|binding| binding.scope);
            for namespace in scopes.collect::<BTreeSet<_>>() {
                edges.extend(self.actors_in(namespace, None, end));
            }
        }
        edges
    }

    /// Those who can act as this ServiceAccount of the namespace or, without a name, as any of them.
    fn actors_in(&mut self, namespace: &str, account: Option<&str>, end: &Subject) -> Vec<Edge<'a>> {
        let (bindings, mut edges) = (self.graph.bindings, Vec::new());
        for power in
            [Power::ImpersonateAccounts, Power::CreateTokens, Power::RunPods, Power::WriteSecretStores]
        {
            for scope in scopes_of(namespace) {
                edges.extend(self.on_all(power, scope, end));
            }
            for name in account.map_or_else(|| bindings.names(power, namespace, ""), |name| [name].into()) {
                edges.extend(bindings.on_named(Way::Become, power, namespace, name));
            }
        }
        if self.is_new(Batch::Namespace(namespace.into()), end) {
            // Kubernetes fills a new Secret of the token type with a token for the account that it names.
            let creators = bindings.on_all(Way::Become, Power::CreateSecrets, namespace);
            let reads = |subject: &Subject| bindings.allows(subject, Power::ReadSecrets, namespace, "");
            edges.extend(creators.into_iter().map(|edge| edge.only_for(reads)));
            edges.extend(grant::to_every_secret(bindings, namespace));
            edges.extend(self.graph.deputies.within(bindings, namespace));
        }
        edges.extend(self.token_takers(namespace, account, end));
        edges
    }

    /// Those who can take a token that exists already, from a Pod or from a Secret.
    fn token_takers(&mut self, namespace: &str, account: Option<&str>, end: &Subject) -> Vec<Edge<'a>> {
        let Graph { bindings, pods, .. } = self.graph;
        let Some(contents) = pods.within(namespace) else { return Vec::new() };
        let [pods, tokens] = [&contents.running_as, &contents.tokens].map(|by_account| match account {
            Some(name) => by_account.get(name).cloned().unwrap_or_default(),
            None => by_account.values().flatten().copied().collect(),
        });
        let mut edges = entered_by_name(bindings, Way::Become, namespace, &pods);
        if let Some(pod) = pods.first() {
            for power in [Power::EnterPods, Power::AddContainers] {
                for scope in scopes_of(namespace) {
                    edges.extend(through(self.on_all(power, scope, end), pod));
                }
            }
        }
        // Who reads every Secret of the cluster has the key itself, and needs no token.
        if let Some(token) = tokens.first() {
            edges.extend(through(self.on_all(Power::ReadSecrets, namespace, end), token));
        }
        for token in tokens {
            let readers = bindings.on_named(Way::Become, Power::ReadSecrets, namespace, &token.place.name);
            edges.extend(through(readers, token));
        }
        edges
    }
}
