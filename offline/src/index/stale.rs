//! Certificates that their issuer's CA has moved on from. cert-manager does not issue again when a CA changes.

use std::collections::BTreeSet;

use pki_contract::internals::material::Signed;
use rayon::prelude::*;

use super::{Chain, Index, Issuance, KeyId, Signer};

pub struct Stale<'i, 'a> {
    pub issuance: &'i Issuance<'a>,
    pub chain: Chain<'i, 'a>,
    /// The CA that its issuer has now.
    pub authority: Chain<'i, 'a>,
    /// The CAs above the certificate, as far as the input has them.
    pub old: BTreeSet<KeyId>,
    /// The issuer's CA and those above it.
    pub current: BTreeSet<KeyId>,
}

impl<'a> Index<'a> {
    /// Those that have not expired at the Unix time `now`.
    pub fn stale_certificates(&self, now: i64) -> Vec<Stale<'_, 'a>> {
        self.issuances.par_iter().filter_map(|issuance| self.stale(issuance, now)).collect()
    }

    fn stale<'i>(&'i self, issuance: &'i Issuance<'a>, now: i64) -> Option<Stale<'i, 'a>> {
        let mut authorities = self.chains_in(self.signing_secret(issuance)?);
        authorities.retain(|authority| self.x509(authority.certificate).is_ca());
        let mut chains = self.chains_in(self.secret_of(issuance)?);
        let may_have_signed = |authority: &Chain, chain: &Chain| {
            let authority = self.certificate(authority.certificate);
            self.signer(chain.certificate) == Signer::Verified(authority.key)
                || self.x509(chain.certificate).signed_by(&authority.certificate) != Signed::No
        };
        if chains.iter().any(|chain| authorities.iter().any(|authority| may_have_signed(authority, chain))) {
            return None;
        }
        let (chain, authority) = (chains.pop()?, authorities.pop()?);
        // cert-manager does issue again when the Certificate names another issuer than the Secret does.
        let is_moving = chain.holder.marks.issuer.as_ref().is_some_and(|issuer| *issuer != issuance.issuer);
        if is_moving || self.x509(chain.certificate).not_after < now {
            return None;
        }
        let old = match self.signer(chain.certificate) {
            Signer::Verified(key) => self.lineage(key),
            _ => BTreeSet::new(),
        };
        let current = self.lineage(self.certificate(authority.certificate).key);
        Some(Stale { issuance, chain, authority, old, current })
    }
}
