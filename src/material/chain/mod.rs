//! Follows a certificate up to its anchors, as Go's `x509.Certificate.Verify` does.

mod by_name;
mod constraints;
mod path;
mod policy;

use std::cell::RefCell;

pub use by_name::Issuers;
pub use path::{CLOCK_SKEW, Flaw};

use super::budget::{Purpose, cost};
use super::{Budget, Certificate, Signed, Work, signature};

/// Go gives up after this many signatures.
const MOST_LINKS: usize = 100;

/// The best path that was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chain {
    Reaches,
    /// It would, but one signature on the way cannot be verified.
    Unverifiable(Doubt),
    /// The signatures lead to an anchor, but Go refuses the path for this certificate's flaw.
    Flawed {
        common_name: String,
        flaw: Flaw,
    },
    Broken,
    OutOfChecks,
}

/// Why a signature cannot be verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// MD5 and the like.
    WeakAlgorithm,
    /// Go does not know it either.
    UnknownAlgorithm,
    /// RSA-PSS that is right, but not as Go wants it.
    UnusualSalt,
    /// Such as P-224 or ML-DSA.
    IssuersKey,
}

struct Verified {
    child: Vec<u8>,
    key: Vec<u8>,
    signed: Signed,
}

/// One object's signature checks. No pair is checked twice.
pub struct Verifier<'a> {
    budget: &'a Budget,
    checked: RefCell<Vec<Verified>>,
    believes_names: bool,
}

impl<'a> Verifier<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, checked: RefCell::default(), believes_names: false }
    }

    /// For certificates whose signatures were judged before. It takes every signature for right, and checks the rest.
    pub fn believing_names(budget: &'a Budget) -> Self {
        Self { believes_names: true, ..Self::new(budget) }
    }

    /// Whether `leaf` is one of the anchors, or was signed by one through CAs among the intermediates.
    /// This asks only who signed, so the answer is never `Flawed`.
    pub fn chain(
        &self,
        leaf: &Certificate,
        intermediates: &[&Certificate],
        anchors: &[&Certificate],
    ) -> Chain {
        let intermediates = intermediates.iter().copied().filter(|certificate| certificate.is_ca()).collect();
        Search { verifier: self, intermediates, anchors, now: None, links: 0, best: Chain::Broken }.run(leaf)
    }

    /// Whether Go would accept some path from `leaf` to an anchor at this time. The leaf's own dates,
    /// and what it is used for, are left out.
    pub fn validate(
        &self,
        leaf: &Certificate,
        intermediates: &[&Certificate],
        anchors: &[&Certificate],
        now: i64,
    ) -> Chain {
        let intermediates = intermediates.to_vec();
        Search { verifier: self, intermediates, anchors, now: Some(now), links: 0, best: Chain::Broken }
            .run(leaf)
    }

    /// Whether OpenSSL takes the certificate for self-signed, although another key signed it. It goes by the
    /// names, unless the key identifiers differ or the signature is of another kind than the key.
    pub fn only_looks_self_signed(&self, certificate: &Certificate) -> bool {
        let identifiers = certificate.key_id().zip(certificate.issuer_key_id());
        certificate.is_self_issued()
            && identifiers.is_none_or(|(own, issuers)| own == issuers)
            && signature::suits_own_key(certificate)
            && matches!(self.signed(certificate, certificate), Ok(Signed::No))
    }

    fn spend(&self, cost: usize) -> Result<(), Stop> {
        if self.budget.spend(Work::Signatures, cost) { Ok(()) } else { Err(Stop::OutOfChecks) }
    }

    fn signed(&self, child: &Certificate, issuer: &Certificate) -> Result<Signed, Stop> {
        if self.believes_names {
            return Ok(Signed::Yes);
        }
        let mut checked = self.checked.borrow_mut();
        self.spend(cost::PARSE + cost::PASS * child.der().len())?;
        if let Some(known) =
            checked.iter().find(|known| known.key == issuer.key_info() && known.child == child.der())
        {
            return Ok(known.signed);
        }
        self.spend(signature::cost(child, issuer.public_key()))?;
        let signed = match self.budget.purpose {
            Purpose::Request => signature::verify(child, issuer.public_key()),
            Purpose::Offline | Purpose::File(_) => signature::verify_offline(child, issuer),
        };
        checked.push(Verified { child: child.der().to_vec(), key: issuer.key_info().to_vec(), signed });
        Ok(signed)
    }
}

/// Why a search ends early.
enum Stop {
    Found,
    OutOfChecks,
}

/// Tries every path, depth first, until one is sound.
struct Search<'a> {
    verifier: &'a Verifier<'a>,
    intermediates: Vec<&'a Certificate>,
    anchors: &'a [&'a Certificate],
    /// `None` where only signatures count.
    now: Option<i64>,
    links: usize,
    best: Chain,
}

impl<'a> Search<'a> {
    fn run(mut self, leaf: &'a Certificate) -> Chain {
        let is_anchor = self.anchors.iter().any(|anchor| anchor.der() == leaf.der());
        let ended = if is_anchor { self.judge(&[leaf], None) } else { self.extend(&mut vec![leaf], None) };
        match ended {
            Err(Stop::Found) => Chain::Reaches,
            Err(Stop::OutOfChecks) if self.best == Chain::Broken => Chain::OutOfChecks,
            Err(Stop::OutOfChecks) | Ok(()) => self.best,
        }
    }

    /// `doubt` is set if a signature in the path so far could not be verified.
    fn extend(&mut self, path: &mut Vec<&'a Certificate>, doubt: Option<Doubt>) -> Result<(), Stop> {
        let Some(&child) = path.last() else { return Ok(()) };
        for (parent, is_anchor) in self.candidates(child)? {
            self.verifier.spend(cost::STEP * path.len())?;
            if path.iter().any(|known| is_same_authority(known, parent)) {
                continue;
            }
            let doubt = match self.verifier.signed(child, parent)? {
                Signed::No => continue,
                Signed::Yes if self.now.is_some() && child.has_unusual_salt() => Some(Doubt::UnusualSalt),
                Signed::Yes => doubt,
                Signed::Unverifiable if child.has_weak_signature() => Some(Doubt::WeakAlgorithm),
                Signed::Unverifiable if child.has_unknown_signature() && !parent.has_unknown_key() => {
                    Some(Doubt::UnknownAlgorithm)
                }
                Signed::Unverifiable => doubt.or(Some(Doubt::IssuersKey)),
            };
            self.links += 1;
            if self.links > MOST_LINKS {
                return Err(Stop::OutOfChecks);
            }
            path.push(parent);
            if is_anchor {
                self.judge(path, doubt)?
            } else {
                self.extend(path, doubt)?
            }
            path.pop();
        }
        Ok(())
    }

    /// Those with the issuer's name, and whether each is an anchor. The likeliest come first.
    fn candidates(&self, child: &Certificate) -> Result<Vec<(&'a Certificate, bool)>, Stop> {
        self.verifier.spend(cost::STEP * (self.anchors.len() + self.intermediates.len()))?;
        let anchors = self.anchors.iter().map(|anchor| (*anchor, true));
        let all = anchors.chain(self.intermediates.iter().map(|intermediate| (*intermediate, false)));
        let named: Vec<_> = all.filter(|(parent, _)| parent.subject() == child.issuer()).collect();
        let sizes = named.iter().map(|(parent, _)| parent.der().len() + child.der().len());
        self.verifier.spend(sizes.fold(0, usize::saturating_add).saturating_mul(cost::SKIM))?;
        let (likely, others): (Vec<_>, Vec<_>) =
            named.into_iter().partition(|(parent, _)| child.points_at(parent));
        Ok([likely, others].concat())
    }

    /// `path` runs from the leaf to an anchor.
    fn judge(&mut self, path: &[&Certificate], doubt: Option<Doubt>) -> Result<(), Stop> {
        let mut flawed = None;
        if let Some(now) = self.now {
            self.verifier.spend(path::cost(path))?;
            flawed = path::check(path, now).err();
        }
        match (flawed, doubt) {
            (None, None) => return Err(Stop::Found),
            (None, Some(doubt)) => self.best = Chain::Unverifiable(doubt),
            (Some((certificate, flaw)), _) if self.best == Chain::Broken => {
                self.best = Chain::Flawed { common_name: certificate.subject_name(), flaw }
            }
            (Some(_), _) => {}
        }
        Ok(())
    }
}

/// Go's test for a loop, which cross-signed CAs would otherwise make.
fn is_same_authority(a: &Certificate, b: &Certificate) -> bool {
    let names = super::extension::ALT_NAMES;
    a.subject() == b.subject() && a.key_info() == b.key_info() && a.extension(names) == b.extension(names)
}
