//! One write, as the rules see it.

use std::cell::LazyCell;

use crate::contract::schema::{Entry, EntryRole, Match};
use crate::contract::{Classification, Contract, glob};
use crate::material::Work;
use crate::resource::certificate::CERTIFICATE_NAME;
use crate::resource::{
    Body, Cluster, Data, Freshness, KeyHolders, Kind, Lookup, MatchTarget, Miss, OwnCertificate, Pairs,
    Resource, is_subdomain, json, names,
};

/// The Unix time of a write.
#[derive(Clone, Copy)]
pub enum Clock<'a> {
    At(i64),
    /// Asking the host takes longer than most checks, and most objects have no date to compare.
    OnDemand(&'a LazyCell<i64>),
}

impl Clock<'_> {
    pub fn now(self) -> i64 {
        match self {
            Self::At(time) => time,
            Self::OnDemand(time) => **time,
        }
    }
}

/// What stays the same from one write to the next.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub contract: &'a Contract,
    pub clock: Clock<'a>,
    /// Absent while look-ups are off.
    pub cluster: Option<&'a dyn Cluster>,
}

/// The object before an UPDATE. Most writes are judged without it, so it is parsed on first use.
pub trait Previous {
    fn resource(&self) -> Option<&Resource<'_>>;
}

#[derive(Clone)]
pub struct Case<'a> {
    pub contract: &'a Contract,
    pub clock: Clock<'a>,
    pub cluster: Option<&'a dyn Cluster>,
    pub resource: &'a Resource<'a>,
    /// The labels that the object would be stored with.
    pub labels: &'a Pairs<'a>,
    /// Empty for anything but a Secret or a Certificate.
    pub classification: Classification<'a>,
    /// Absent for a CREATE.
    pub previous: Option<&'a dyn Previous>,
    /// It is a DELETE, and `resource` is the object that would go.
    pub is_deletion: bool,
    /// Empty where nobody in particular writes: in an audit, or in a file.
    pub user: &'a str,
    /// Check the signer of a certificate that has not changed, too.
    pub recheck_signer: bool,
}

fn classify<'a>(contract: &'a Contract, resource: &Resource, labels: &Pairs) -> Classification<'a> {
    if !matches!(resource.kind, Kind::Secret | Kind::Certificate) {
        return Classification::default();
    }
    let is_ca = || match &resource.body {
        Body::Data(data) => data.is_ca(),
        Body::Certificate(spec) => Some(*spec.is_ca),
        Body::Other => None,
    };
    contract.classify(&resource.target(labels), |role| match role {
        EntryRole::Ca => is_ca() != Some(false),
        EntryRole::Leaf => is_ca() != Some(true),
        EntryRole::TrustAnchor | EntryRole::Credentials => true,
    })
}

impl<'a> Case<'a> {
    /// The object, judged as if nobody in particular created it.
    pub fn new(Context { contract, clock, cluster }: Context<'a>, resource: &'a Resource<'a>) -> Self {
        let labels = &resource.meta.labels;
        let classification = classify(contract, resource, labels);
        Self {
            contract,
            clock,
            cluster,
            resource,
            labels,
            classification,
            previous: None,
            is_deletion: false,
            user: "",
            recheck_signer: false,
        }
    }

    pub fn context(&self) -> Context<'a> {
        Context { contract: self.contract, clock: self.clock, cluster: self.cluster }
    }

    /// The same write with other labels.
    pub fn with_labels(&self, labels: &'a Pairs<'a>) -> Self {
        Self { labels, classification: classify(self.contract, self.resource, labels), ..*self }
    }

    /// The same write under another contract.
    pub fn under(&self, contract: &'a Contract) -> Self {
        Self { contract, classification: classify(contract, self.resource, self.labels), ..*self }
    }

    pub fn old(&self) -> Option<&'a Resource<'a>> {
        self.previous?.resource()
    }

    /// It is an UPDATE that leaves the data of a Secret or a ConfigMap as it was.
    pub fn keeps_data(&self) -> bool {
        self.resource
            .data()
            .is_some_and(|new| self.old().and_then(Resource::data).is_some_and(|old| old.has_same_data(new)))
    }

    /// The old object, judged as if it were created now.
    pub fn old_case(&self) -> Option<Self> {
        Some(Self::new(self.context(), self.old()?))
    }

    /// Refused, cert-manager would issue again and again until the stored certificate expired.
    pub fn is_by_cert_manager(&self) -> bool {
        self.contract.is_trusted_requester(self.user, self.namespace())
            || self.resource.meta.annotations.get(CERTIFICATE_NAME).is_some()
                && glob::fits("system:serviceaccount:*:*cert-manager", self.user)
    }

    pub fn namespace(&self) -> &'a str {
        &self.resource.meta.namespace
    }

    pub fn target(&self) -> MatchTarget<'a> {
        self.resource.target(self.labels)
    }

    pub fn fits(&self, scope: &Match) -> bool {
        scope.fits(&self.target(), self.classification.derived())
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.classification.entry()
    }

    pub fn role(&self) -> Option<EntryRole> {
        self.classification.role()
    }

    /// The certificates that are held to the entry's terms. cert-manager's temporary one is not.
    pub fn certificates_under_terms<'d>(&self, data: &'d Data) -> Vec<OwnCertificate<'d>> {
        if matches!(self.role(), None | Some(EntryRole::TrustAnchor)) {
            return Vec::new();
        }
        let mut own = data.own_certificates(self.role() == Some(EntryRole::Ca));
        own.retain(|own| !own.is_temporary());
        own
    }

    pub fn get(
        &self,
        lookup: &Lookup,
        namespace: &str,
        name: &str,
        freshness: Freshness,
    ) -> Result<String, Miss> {
        let cluster = self.cluster.ok_or(Miss::Unknown)?;
        // Names come from the request, and the host puts them into a URL unchecked.
        let is_role = matches!(lookup.kind, Kind::Role | Kind::ClusterRole);
        if is_role && !names::is_plain_path_segment(name) {
            return Err(Miss::Failed);
        }
        if !(is_role || is_subdomain(name)) || lookup.kind.is_namespaced() && !is_subdomain(namespace) {
            return Err(Miss::NotFound);
        }
        self.within_limits(cluster.get(lookup, namespace, name, freshness)?)
    }

    /// See `Cluster::list`.
    pub fn list(&self, lookup: &Lookup, field: &'static str, value: &str) -> Result<Vec<String>, Miss> {
        let objects = self.cluster.ok_or(Miss::Unknown)?.list(lookup, field, value)?;
        objects.into_iter().map(|object| self.within_limits(object)).collect()
    }

    fn within_limits(&self, object: String) -> Result<String, Miss> {
        let is_within =
            self.resource.budget.spend(Work::Reading, object.len()) && !json::has_too_many_values(&object);
        if is_within { Ok(object) } else { Err(Miss::Failed) }
    }

    /// An object that `get` or `list` returned.
    pub fn parse<'j>(&'j self, lookup: &Lookup, json: &'j str) -> Result<Resource<'j>, Miss> {
        Resource::parse(lookup.kind, json, self.namespace(), self.resource.budget).map_err(|_| Miss::Failed)
    }

    pub fn key_holders(&self) -> Option<&'a KeyHolders> {
        self.cluster?.key_holders()
    }
}

/// Asks the cache, and asks again without it before an answer that is not `fine` is acted on.
pub fn confirmed<T>(fine: impl Fn(&T) -> bool, ask: impl Fn(Freshness) -> T) -> T {
    Some(ask(Freshness::Cached)).filter(fine).unwrap_or_else(|| ask(Freshness::Fresh))
}
