//! What the CAs above a certificate say of it, going by names alone. No signature is verified, so there is
//! an answer only where every CA that could have signed gives the same one, and while the budget lasts.

use std::collections::BTreeSet;

use crate::material::{Budget, Certificate, Work};

/// Real chains have under half as many CAs.
const MOST_LEVELS: usize = 8;
/// The steps of `Work::Matching` that it takes to look at a certificate, or at one byte of it.
const STEPS: usize = 4;

/// The certificates that may lie above another.
pub struct Issuers<'a, 'c> {
    pub intermediates: &'a [&'c Certificate],
    pub anchors: &'a [&'c Certificate],
    pub budget: &'a Budget,
}

impl<'c> Issuers<'_, 'c> {
    /// A CA whose extended key usages leave out one that the leaf lists. `purpose` is as in `allows`.
    pub fn forbidding(&self, leaf: &Certificate, purpose: u8) -> Option<&'c Certificate> {
        leaf.names_purpose(purpose).then(|| self.unavoidable(leaf, |issuer| !issuer.allows(purpose)))?
    }

    /// An intermediate that has expired, and has no renewal beside it.
    pub fn expired(&self, leaf: &Certificate, now: i64) -> Option<&'c Certificate> {
        // A client uses its own copy of a root, not the one that a server sends.
        let is_expired = |issuer: &Certificate| {
            issuer.not_after < now && self.pay(issuer.subject().len()).is_some() && !issuer.is_self_issued()
        };
        let found = self.unavoidable(leaf, is_expired)?;
        self.intermediates.iter().copied().find(|intermediate| std::ptr::eq(*intermediate, found))
    }

    fn pay(&self, items: usize) -> Option<()> {
        self.budget.spend(Work::Matching, items.saturating_mul(STEPS)).then_some(())
    }

    /// Climbs level by level, until an anchor passes or all the CAs of a level are flawed.
    fn unavoidable(
        &self,
        leaf: &Certificate,
        is_flawed: impl Fn(&Certificate) -> bool,
    ) -> Option<&'c Certificate> {
        let all = || self.intermediates.iter().chain(self.anchors);
        self.pay(self.intermediates.len() + self.anchors.len())?;
        all().find(|issuer| is_flawed(issuer))?;
        self.pay(self.anchors.iter().map(|anchor| anchor.der().len().min(leaf.der().len()) / 8).sum())?;
        if self.anchors.iter().any(|anchor| anchor.der() == leaf.der()) {
            return None;
        }
        let mut names = BTreeSet::from([leaf.issuer()]);
        for _ in 0..MOST_LEVELS {
            self.pay(all().map(|issuer| issuer.subject().len() + issuer.issuer().len()).sum())?;
            let named = |all: &[&'c Certificate]| -> Vec<&'c Certificate> {
                all.iter().copied().filter(|issuer| names.contains(issuer.subject())).collect()
            };
            let (intermediates, anchors) = (named(self.intermediates), named(self.anchors));
            if anchors.iter().any(|anchor| !is_flawed(anchor)) {
                return None;
            }
            names = intermediates
                .iter()
                .filter(|issuer| !is_flawed(issuer))
                .map(|issuer| issuer.issuer())
                .collect();
            if names.is_empty() {
                return intermediates.first().or(anchors.first()).copied();
            }
        }
        None
    }
}
