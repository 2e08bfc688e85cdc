//! Follows a certificate up to its anchors, within a fixed number of signature checks.

use std::cell::RefCell;

use super::{Budget, Certificate, Work, signature};

const MOST_CHECKS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chain {
    Reaches,
    Broken,
    OutOfChecks,
}

struct Checked {
    child: Vec<u8>,
    key: Vec<u8>,
    signed: bool,
}

/// One object's signature checks. No pair is checked twice.
pub struct Verifier<'a> {
    budget: &'a Budget,
    checked: RefCell<Vec<Checked>>,
}

impl<'a> Verifier<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, checked: RefCell::default() }
    }

    /// Whether `leaf` is one of the anchors, or was signed by one through any of the intermediates.
    pub fn chain(
        &self,
        leaf: &Certificate,
        intermediates: &[Certificate],
        anchors: &[&Certificate],
    ) -> Chain {
        self.search(leaf, intermediates, anchors).unwrap_or(Chain::OutOfChecks)
    }

    fn search(
        &self,
        leaf: &Certificate,
        intermediates: &[Certificate],
        anchors: &[&Certificate],
    ) -> Option<Chain> {
        let mut reached = vec![leaf];
        for next in 0..MOST_CHECKS {
            let Some(&child) = reached.get(next) else { return Some(Chain::Broken) };
            if anchors.iter().any(|anchor| anchor.der() == child.der()) {
                return Some(Chain::Reaches);
            }
            let named = anchors.iter().filter(|anchor| anchor.subject() == child.issuer());
            let (likely, others): (Vec<&Certificate>, Vec<_>) =
                named.partition(|anchor| child.points_at(anchor));
            for anchor in likely.into_iter().chain(others) {
                if self.signed(child, anchor)? {
                    return Some(Chain::Reaches);
                }
            }
            for parent in
                intermediates.iter().filter(|parent| parent.subject() == child.issuer() && parent.is_ca())
            {
                if !reached.iter().any(|known| known.der() == parent.der()) && self.signed(child, parent)? {
                    reached.push(parent);
                }
                if reached.len() > MOST_CHECKS {
                    return None;
                }
            }
        }
        None
    }

    /// `None` when the checks have run out. What cannot be verified is never called a bad signature.
    fn signed(&self, child: &Certificate, issuer: &Certificate) -> Option<bool> {
        let mut checked = self.checked.try_borrow_mut().ok()?;
        if let Some(known) =
            checked.iter().find(|known| known.key == issuer.key_info() && known.child == child.der())
        {
            return self.budget.spend(Work::Signatures, child.der().len()).then_some(known.signed);
        }
        let key = issuer.public_key();
        if checked.len() == MOST_CHECKS || !self.budget.spend(Work::Signatures, signature::cost(child, key)) {
            return None;
        }
        let signed = signature::verify(child, key) != super::Signed::No;
        checked.push(Checked { child: child.der().to_vec(), key: issuer.key_info().to_vec(), signed });
        Some(signed)
    }
}
