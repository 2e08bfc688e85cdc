//! What the CAs above a certificate say of it, going by names alone. No signature is verified, so there is
//! an answer only where every CA that could have signed gives the same one.

use std::collections::BTreeSet;

use crate::material::Certificate;

/// Real chains have under half as many CAs.
const MOST_LEVELS: usize = 8;

impl Certificate {
    /// A CA above this whose extended key usages leave out one that this lists. `purpose` is as in `allows`.
    pub fn issuer_that_forbids<'c>(
        &self,
        purpose: u8,
        intermediates: &[&'c Self],
        anchors: &[&'c Self],
    ) -> Option<&'c Self> {
        let forbids = |issuer: &Self| !issuer.allows(purpose);
        self.names_purpose(purpose).then(|| self.unavoidable_issuer(intermediates, anchors, forbids))?
    }

    /// An intermediate above this that has expired, and has no renewal beside it.
    pub fn expired_intermediate<'c>(
        &self,
        now: i64,
        intermediates: &[&'c Self],
        anchors: &[&'c Self],
    ) -> Option<&'c Self> {
        // A client uses its own copy of a root, not the one that a server sends.
        let is_expired = |issuer: &Self| issuer.not_after < now && !issuer.is_self_issued();
        let found = self.unavoidable_issuer(intermediates, anchors, is_expired)?;
        intermediates.iter().copied().find(|intermediate| std::ptr::eq(*intermediate, found))
    }

    /// Climbs level by level, until an anchor passes or all the CAs of a level are flawed.
    fn unavoidable_issuer<'c>(
        &self,
        intermediates: &[&'c Self],
        anchors: &[&'c Self],
        is_flawed: impl Fn(&Self) -> bool,
    ) -> Option<&'c Self> {
        if anchors.iter().any(|anchor| anchor.der() == self.der()) {
            return None;
        }
        let mut names = BTreeSet::from([self.issuer()]);
        for _ in 0..MOST_LEVELS {
            let named = |all: &[&'c Self]| -> Vec<&'c Self> {
                all.iter().copied().filter(|issuer| names.contains(issuer.subject())).collect()
            };
            let (intermediates, anchors) = (named(intermediates), named(anchors));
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
