//! Who signed each certificate. Signatures are the main cost, so few are tried and only on demand.

use std::collections::{HashMap, HashSet};

use pki_contract::internals::material::Signed;
use rayon::prelude::*;

use super::{CertificateId, Index, KeyId, KnownCertificate};

/// The most CAs that are tried for one certificate. It keeps the work linear when thousands share a name.
const MOST_TRIED: usize = 32;
/// The same where the certificate names a key identifier that no CA has. Its CA is then most likely absent.
const MOST_TRIED_AGAINST_THE_IDENTIFIER: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signer {
    /// It names itself as its issuer, and its key identifiers agree. Nothing rests on that signature.
    Itself,
    /// The signature was verified with this CA's key.
    Verified(KeyId),
    /// A CA of that name is in the input, but the signature could not be checked: its algorithm is
    /// unknown, or too many CAs share the name and nothing says which is meant.
    Unverified,
    /// No CA in the input signed it.
    Absent,
}

/// Where to look for a CA of some name, from the best guess to the worst.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Clue<'a> {
    KeyIdentifier(Vec<u8>),
    Object(super::HolderId),
    Namespace(&'a str),
    Anywhere,
}

/// The CA certificates by subject and clue, one for each key.
#[derive(Default)]
pub(super) struct Authorities<'a> {
    subjects: HashMap<Vec<u8>, usize>,
    by_clue: HashMap<(usize, Clue<'a>), Vec<CertificateId>>,
}

impl<'a> Authorities<'a> {
    pub fn of(index: &Index<'a>) -> Self {
        let (mut all, mut listed) = (Self::default(), HashSet::new());
        for (id, known) in index.certificates().filter(|(_, known)| known.certificate.is_ca()) {
            let next = all.subjects.len();
            let subject = *all.subjects.entry(known.certificate.subject().to_vec()).or_insert(next);
            let mut clues = vec![Clue::Anywhere];
            clues.extend(known.certificate.key_id().map(|id| Clue::KeyIdentifier(id.to_vec())));
            for holder in &known.holders {
                clues.extend([Clue::Object(*holder), Clue::Namespace(index.holder(*holder).namespace())]);
            }
            for clue in clues {
                if listed.insert((subject, clue.clone(), known.key)) {
                    all.by_clue.entry((subject, clue)).or_default().push(id);
                }
            }
        }
        all
    }
}

/// The CAs that may have signed a certificate, the likeliest first.
#[derive(Default)]
pub(super) struct PossibleSigners {
    pub likeliest: Vec<CertificateId>,
    pub are_all: bool,
}

impl<'a> Index<'a> {
    pub fn signer(&self, id: CertificateId) -> Signer {
        let known = self.certificate(id);
        *known.signer.get_or_init(|| self.find_signer(known))
    }

    /// Verifies on all cores, for a caller that will ask for every signer.
    pub fn verify_all(&self) {
        (0..self.certificates.len()).into_par_iter().for_each(|at| {
            self.signer(CertificateId(at));
        });
    }

    fn find_signer(&self, known: &KnownCertificate) -> Signer {
        if is_root(known) {
            return Signer::Itself;
        }
        let candidates = self.candidates(known);
        let mut is_open = !candidates.are_all;
        for authority in candidates.likeliest.iter().map(|id| self.certificate(*id)) {
            match known.certificate.signed_by(&authority.certificate) {
                Signed::Yes if authority.key == known.key => return Signer::Itself,
                Signed::Yes => return Signer::Verified(authority.key),
                Signed::Unverifiable => is_open = true,
                Signed::No => {}
            }
        }
        match is_open {
            true => Signer::Unverified,
            false if known.certificate.is_self_issued() => Signer::Itself,
            false => Signer::Absent,
        }
    }

    pub(super) fn candidates(&self, known: &KnownCertificate) -> PossibleSigners {
        let subject = self.authorities.subjects.get(known.certificate.issuer());
        let Some(subject) = subject.filter(|_| !is_root(known)) else {
            return PossibleSigners { likeliest: Vec::new(), are_all: true };
        };
        let by = |clue| self.authorities.by_clue.get(&(*subject, clue)).map_or(&[][..], Vec::as_slice);
        let identifier = known.certificate.issuer_key_id();
        let identified = identifier.map_or(&[][..], |id| by(Clue::KeyIdentifier(id.to_vec())));
        if (1..=MOST_TRIED).contains(&identified.len()) {
            return PossibleSigners { likeliest: identified.to_vec(), are_all: true };
        }
        // A CA that was renewed with the same key may have another identifier, so the name is tried too.
        let is_likely_absent = identifier.is_some() && identified.is_empty();
        let most = if is_likely_absent { MOST_TRIED_AGAINST_THE_IDENTIFIER } else { MOST_TRIED };
        let holders = known.holders.iter().take(most);
        let beside = holders.clone().map(|id| Clue::Object(*id));
        let nearby = holders.map(|id| Clue::Namespace(self.holder(*id).namespace()));
        let mut likeliest = Vec::new();
        for id in beside.chain(nearby).chain([Clue::Anywhere]).flat_map(|clue| by(clue).iter().take(most)) {
            if likeliest.len() < most && !likeliest.contains(id) {
                likeliest.push(*id);
            }
        }
        PossibleSigners { are_all: is_likely_absent || by(Clue::Anywhere).len() <= most, likeliest }
    }
}

pub(super) fn is_root(known: &KnownCertificate) -> bool {
    let certificate = &known.certificate;
    certificate.is_ca()
        && certificate.is_self_issued()
        && certificate.issuer_key_id().is_none_or(|id| Some(id) == certificate.key_id())
}
