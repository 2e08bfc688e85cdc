//! The way `become`: a search backwards from the subjects that have a way to those who can act as them.

use std::collections::{BTreeSet, HashMap, HashSet};

use pki_contract::internals::resource::rbac::{Objects, Subject, Way};

use super::bindings::{ALL_ACCOUNTS, Bindings, CLUSTER};
use super::grant;
use super::opening::{Next, Opener, Opening, naming, unlimited};
use super::pods::{Pods, entered_by_name};
use super::power::Power;

/// A batch of openings that is the same for many subjects, and so is not followed again for each.
#[derive(PartialEq, Eq, Hash)]
enum Batch {
    Unlimited(Power, String),
    Grants(String),
}

/// Breadth first, so the first chain to each subject is a shortest one, and a cycle ends.
pub struct Search<'r, 'a> {
    bindings: &'r Bindings<'a>,
    pods: &'r Pods<'a>,
    openings: Vec<Opening<'a>>,
    /// For each opening of `become`, the subject at the far end of its chain.
    ends: HashMap<usize, Subject>,
    /// How many of `openings` have been followed.
    followed: usize,
    reached: HashSet<Subject>,
    /// The far ends that each batch has been followed for.
    batches: HashMap<Batch, Vec<Subject>>,
}

impl<'r, 'a> Search<'r, 'a> {
    /// Finds all who can act as a subject of these openings, in any number of steps.
    pub fn from(bindings: &'r Bindings<'a>, pods: &'r Pods<'a>, openings: Vec<Opening<'a>>) -> Self {
        let (ends, reached, batches) = Default::default();
        let mut search = Self { bindings, pods, openings, ends, followed: 0, reached, batches };
        search.follow();
        search
    }

    /// Also finds all who can act as a subject that has every key in any cluster, whatever the input shows.
    pub fn with_control_plane(mut self) -> Self {
        let collector = Subject::account("kube-system", "generic-garbage-collector");
        // Whoever runs Pods in every namespace has the key by `workload`, and needs no account.
        self.is_new(Batch::Unlimited(Power::RunPods, CLUSTER.into()), &collector);
        for subject in
            [Subject::group("system:masters"), Subject::user("system:kube-controller-manager"), collector]
        {
            self.visit(&Next { subject: subject.clone(), opening: None }, &subject);
        }
        self.follow();
        self
    }

    pub fn into_openings(self) -> Vec<Opening<'a>> {
        self.openings
    }

    fn follow(&mut self) {
        while let Some(opening) = self.openings.get(self.followed) {
            let (at, subjects) = (self.followed, opening.subjects.clone());
            // An errand's opening already lists all who can get at the copy by running a Pod.
            let is_errand = matches!(opening.opener, Opener::Errand(_));
            self.followed += 1;
            for subject in
                subjects.iter().filter(|subject| !is_errand || subject.as_accounts_group().is_none())
            {
                let end = self.ends.get(&at).unwrap_or(subject).clone();
                self.visit(&Next { subject: subject.clone(), opening: Some(at) }, &end);
            }
        }
    }

    fn visit(&mut self, next: &Next, end: &Subject) {
        if !self.reached.insert(next.subject.clone()) {
            return;
        }
        for mut opening in self.actors(&next.subject, end) {
            // To act as oneself, by however many steps, opens nothing.
            let is_other = |subject: &&Subject| *subject != end && *subject != &next.subject;
            if !opening.subjects.iter().all(|subject| is_other(&subject)) {
                opening.subjects = opening.subjects.iter().filter(is_other).cloned().collect();
            }
            self.ends.insert(self.openings.len(), end.clone());
            self.openings.push(Opening { way: Way::Become, next: Some(next.clone()), ..opening });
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

    fn unlimited(&mut self, power: Power, scope: &str, end: &Subject) -> Vec<Opening<'a>> {
        if self.is_new(Batch::Unlimited(power, scope.into()), end) {
            unlimited(self.bindings, Way::Become, power, scope)
        } else {
            Vec::new()
        }
    }

    /// Those who can act as the subject in one step.
    fn actors(&mut self, subject: &Subject, end: &Subject) -> Vec<Opening<'a>> {
        if let Some((namespace, name)) = subject.as_account() {
            return self.actors_in(namespace, Some(name), end);
        }
        let (power, name) = match subject.as_group() {
            Some(group) => (Power::ImpersonateGroups, group),
            None => (Power::ImpersonateUsers, subject.as_user().unwrap_or_default()),
        };
        let mut openings = self.unlimited(power, CLUSTER, end);
        openings.extend(naming(self.bindings, Way::Become, power, CLUSTER, name));
        if let Some(namespace) = subject.as_accounts_group() {
            openings.extend(self.actors_in(namespace, None, end));
        } else if subject.as_group() == Some(ALL_ACCOUNTS) {
            for namespace in self.bindings.iter().map(|(_, binding)| binding.scope).collect::<BTreeSet<_>>() {
                openings.extend(self.actors_in(namespace, None, end));
            }
        }
        openings
    }

    /// Those who can act as this ServiceAccount of the namespace or, without a name, as any of them.
    fn actors_in(&mut self, namespace: &str, account: Option<&str>, end: &Subject) -> Vec<Opening<'a>> {
        let (bindings, mut openings) = (self.bindings, Vec::new());
        for scope in [namespace, CLUSTER] {
            for power in [Power::ImpersonateAccounts, Power::CreateTokens, Power::RunPods] {
                openings.extend(self.unlimited(power, scope, end));
                for name in account.map_or_else(|| bindings.names(power, scope), |name| [name].into()) {
                    openings.extend(naming(bindings, Way::Become, power, scope, name));
                }
            }
        }
        // Kubernetes fills a new Secret of the token type with a token for the account that it names.
        let mut minters = self.unlimited(Power::CreateSecrets, namespace, end);
        minters.retain(|opening| {
            matches!(opening.opener, Opener::Binding(id) if *bindings.powers(id).get(Power::ReadSecrets) == Objects::All)
        });
        openings.extend(minters);
        if self.is_new(Batch::Grants(namespace.into()), end) {
            openings.extend(grant::openings(bindings, namespace));
        }
        openings.extend(self.token_takers(namespace, account, end));
        openings
    }

    /// Those who can take a token that exists already, from a Pod or from a Secret.
    fn token_takers(&mut self, namespace: &str, account: Option<&str>, end: &Subject) -> Vec<Opening<'a>> {
        let (bindings, mut openings) = (self.bindings, Vec::new());
        let Some(contents) = self.pods.within(namespace) else { return openings };
        let [pods, tokens] = [&contents.running_as, &contents.tokens].map(|by_account| match account {
            Some(name) => by_account.get(name).cloned().unwrap_or_default(),
            None => by_account.values().flatten().copied().collect(),
        });
        openings.extend(entered_by_name(bindings, Way::Become, namespace, &pods));
        for scope in [namespace, CLUSTER] {
            for (power, holder) in [
                (Power::EnterPods, pods.first()),
                (Power::AddContainers, pods.first()),
                (Power::ReadSecrets, tokens.first()),
            ] {
                // Who reads every Secret of the cluster has the key itself, and needs no token.
                if let Some(holder) = holder.filter(|_| (power, scope) != (Power::ReadSecrets, CLUSTER)) {
                    openings.extend(
                        self.unlimited(power, scope, end).into_iter().map(|each| each.through(holder)),
                    );
                }
            }
            for token in &tokens {
                let readers = naming(bindings, Way::Become, Power::ReadSecrets, scope, &token.place.name);
                openings.extend(readers.into_iter().map(|each| each.through(token)));
            }
        }
        openings
    }
}
