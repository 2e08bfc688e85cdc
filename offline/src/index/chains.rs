//! Which certificates of an object are its own and which it trusts, and what lies above each.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use pki_contract::internals::material::{self, Budget, Certificate, Verifier};
use pki_contract::internals::resource::certificate::TEMPORARY_ISSUER;
use pki_contract::internals::resource::{FieldPath, Step};

use super::{CertificateId, HeldCertificate, Holder, Index, KeyId, Secret, Signer};

/// Longer than any real chain. Cross-signing makes cycles.
const LONGEST_PATH: usize = 10;
/// The last number of the extended key usage.
pub const SERVER_AUTH: u8 = 1;

/// A certificate that its holder can present, with the intermediates that it sends along.
#[derive(Clone, Copy)]
pub struct Chain<'i, 'a> {
    pub holder: &'i Holder<'a>,
    pub field: &'i FieldPath,
    pub certificate: CertificateId,
    intermediates: &'i [HeldCertificate],
}

/// The certificates that an object holds in one field in order to trust them.
#[derive(Clone)]
pub struct Pool {
    pub field: FieldPath,
    pub certificates: Vec<CertificateId>,
}

/// The data key, or whatever else ends the path.
pub fn last_key(field: &FieldPath) -> &str {
    match field.steps().last() {
        Some(Step::Key(key)) => key,
        _ => "",
    }
}

impl<'a> Index<'a> {
    pub fn x509(&self, id: CertificateId) -> &Certificate {
        &self.certificate(id).certificate
    }

    /// One for each key of the holder. cert-manager's temporary certificate is left out.
    pub fn chains<'i>(&self, holder: &'i Holder<'a>) -> Vec<Chain<'i, 'a>> {
        let (keys, mut latest) = (held_keys(holder), BTreeMap::<KeyId, Chain>::new());
        let rank =
            |chain: &Chain| (self.x509(chain.certificate).not_after, last_key(chain.field) == "tls.crt");
        for in_field in holder.certificates.chunk_by(|one, next| one.field == next.field) {
            let all = in_field.iter().enumerate();
            for (_, held) in all.filter(|(at, held)| self.is_own(holder, &keys, *at, held)) {
                let intermediates =
                    if holder.marks.kubeconfigs.contains(&held.field) { &[] } else { in_field };
                let chain =
                    Chain { holder, field: &held.field, certificate: held.certificate, intermediates };
                let key = self.certificate(held.certificate).key;
                if latest.get(&key).is_none_or(|known| rank(known) < rank(&chain)) {
                    latest.insert(key, chain);
                }
            }
        }
        let is_final = |chain: &Chain| self.x509(chain.certificate).issuer_name() != TEMPORARY_ISSUER;
        latest.into_values().filter(is_final).collect()
    }

    /// Of a Secret that the input has twice, those of both.
    pub fn chains_in(&self, secret: &Secret) -> Vec<Chain<'_, 'a>> {
        secret.holders.iter().flat_map(|id| self.chains(self.holder(*id))).collect()
    }

    /// The certificate in the Secret that is its key's original, unless that has moved on to another.
    pub fn home_of(&self, id: CertificateId) -> Option<Chain<'_, 'a>> {
        let original = self.key(self.certificate(id).key).original?;
        self.chains(self.holder(original)).into_iter().find(|chain| chain.certificate == id)
    }

    /// The fields that hold no certificate of the holder's own, and the CAs of a kubeconfig.
    pub fn pools(&self, holder: &Holder) -> Vec<Pool> {
        let keys = held_keys(holder);
        let pool = |in_field: &[HeldCertificate]| {
            let field = &in_field.first()?.field;
            let others =
                in_field.iter().enumerate().filter(|(at, held)| !self.is_own(holder, &keys, *at, held));
            let certificates: Vec<_> = others.map(|(_, held)| held.certificate).collect();
            let is_pool = certificates.len() == in_field.len()
                || !certificates.is_empty() && holder.marks.kubeconfigs.contains(field);
            is_pool.then(|| Pool { field: field.clone(), certificates })
        };
        holder.certificates.chunk_by(|one, next| one.field == next.field).filter_map(pool).collect()
    }

    /// The first in `tls.crt` counts also where the key beside it is encrypted, or is the wrong one.
    fn is_own(&self, holder: &Holder, keys: &HashSet<KeyId>, at: usize, held: &HeldCertificate) -> bool {
        let has_some_key = !holder.keys.is_empty() || !holder.object.encrypted_keys.is_empty();
        keys.contains(&self.certificate(held.certificate).key)
            || at == 0 && has_some_key && last_key(&held.field) == "tls.crt"
    }

    /// The CA certificates above a chain's own, nearest first, by verified signatures. For each CA it is
    /// the certificate that the holder has, since that is the one which clients get.
    pub fn path(&self, chain: &Chain) -> Vec<CertificateId> {
        let (mut path, mut below) = (Vec::new(), chain.certificate);
        while let Signer::Verified(key) = self.signer(below) {
            let held = chain.holder.certificates.iter().map(|held| held.certificate);
            let of_key = held.filter(|id| self.certificate(*id).key == key);
            let own = of_key.max_by_key(|id| self.x509(*id).not_after);
            // A root may be sent along as another root has signed it, for the sake of old clients only.
            let is_root = |id: &CertificateId| self.x509(*id).is_self_issued();
            let root = self.certificate_of(key).filter(is_root);
            let next = own.filter(is_root).or(root).or(own).or(self.certificate_of(key));
            match next.filter(|next| path.len() < LONGEST_PATH && !path.contains(next)) {
                Some(next) => below = *path.push_mut(next),
                None => break,
            }
        }
        path
    }

    /// The key and every CA above it. Whoever trusts one of them trusts what this key signs.
    pub fn lineage(&self, key: KeyId) -> BTreeSet<KeyId> {
        let (mut found, mut waiting) = (BTreeSet::from([key]), vec![key]);
        while let Some(key) = waiting.pop() {
            for certificate in &self.key(key).certificates {
                if let Signer::Verified(parent) = self.signer(*certificate)
                    && found.insert(parent)
                {
                    waiting.push(parent);
                }
            }
        }
        found
    }

    /// What Go makes of the chain at the Unix time `now`, if it trusts these certificates. Its usages are left out.
    pub fn validate(&self, chain: &Chain, trusted: &[CertificateId], now: i64) -> material::Chain {
        self.validate_through(chain, trusted, now, |_| true)
    }

    /// Some path has no certificate that rules out the usage server auth.
    pub fn may_serve(&self, chain: &Chain, trusted: &[CertificateId], now: i64) -> bool {
        let allows = |certificate: &Certificate| certificate.allows(SERVER_AUTH);
        allows(self.x509(chain.certificate))
            && self.validate_through(chain, trusted, now, allows) == material::Chain::Reaches
    }

    fn validate_through(
        &self,
        chain: &Chain,
        trusted: &[CertificateId],
        now: i64,
        counts: impl Fn(&Certificate) -> bool,
    ) -> material::Chain {
        let sent =
            chain.intermediates.iter().map(|held| held.certificate).filter(|id| *id != chain.certificate);
        let sent: Vec<_> = sent.map(|id| self.x509(id)).filter(|each| counts(each)).collect();
        let trusted: Vec<_> = trusted.iter().map(|id| self.x509(*id)).filter(|each| counts(each)).collect();
        Verifier::new(&Budget::offline()).validate(self.x509(chain.certificate), &sent, &trusted, now)
    }
}

fn held_keys(holder: &Holder) -> HashSet<KeyId> {
    holder.keys.iter().filter_map(|held| held.key).collect()
}
