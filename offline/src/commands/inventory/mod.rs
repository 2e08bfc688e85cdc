//! `inventory`: every key and certificate in the input, who signed it and who renews it.

mod exposure;
mod mermaid;
mod prometheus;
mod renewal;
mod rows;

use std::collections::HashMap;

use serde::Serialize;

use crate::Place;
use crate::index::Index;
pub use exposure::Exposure;

/// One row: an object with keys or certificates, or a cert-manager Certificate. A row describes the
/// object's main certificate. Any other that expires sooner has an extra row. Text that is not known is empty.
#[derive(Debug, Serialize)]
pub struct Holding {
    pub place: Place,
    /// The entry's role, or else what the content suggests.
    pub role: &'static str,
    pub owner: String,
    pub subject: String,
    /// The issuer's common name, or a Certificate's `Kind/name`.
    pub issuer: String,
    /// `NAMESPACE/NAME` of the CA whose signature was verified, or else the same as `issuer`.
    pub signer: String,
    /// The position of that CA's row, if it is in the list. For a CA's published certificate, the CA's own row.
    pub signed_by: Option<usize>,
    /// The position of the row that holds the same certificate with its key, or else of its first copy.
    pub same_as: Option<usize>,
    pub expires: String,
    /// In Unix time.
    pub not_after: Option<i64>,
    pub renewed_by: String,
    /// An `exposed` item of the settings matches it.
    pub exposed: bool,
    pub exposure: Exposure,
    /// For a guarded key, how many subjects can get it that should not.
    pub reachable_by: Option<usize>,
    pub field: String,
    pub has_key: bool,
    pub is_ca: bool,
    pub dns_names: Vec<String>,
    pub is_extra: bool,
    /// Every certificate in the object. An extra row has none.
    pub certificates: Vec<Listed>,
}

/// One certificate in one field.
#[derive(Debug, Serialize)]
pub struct Listed {
    pub field: String,
    pub subject: String,
    pub issuer: String,
    /// The pin, as `publicKeys` takes it.
    pub public_key: String,
    pub not_before: i64,
    pub not_after: i64,
    pub is_ca: bool,
    /// Its private key is in the same object.
    pub has_key: bool,
}

#[derive(Serialize)]
pub struct Inventory {
    #[serde(rename = "inventory")]
    pub holdings: Vec<Holding>,
}

impl Inventory {
    /// In the order of the input.
    pub fn new(index: &Index) -> Self {
        index.verify_all();
        Self { holdings: rows::all(index) }
    }

    /// Soonest expiry first. Rows with no date come last.
    pub fn by_expiry(self) -> Self {
        let mut numbered: Vec<_> = self.holdings.into_iter().enumerate().collect();
        numbered.sort_by_key(|(_, holding)| holding.not_after.unwrap_or(i64::MAX));
        Self::renumber(numbered)
    }

    /// Only what has expired by this Unix time.
    pub fn expiring_by(self, time: i64) -> Self {
        let mut numbered: Vec<_> = self.holdings.into_iter().enumerate().collect();
        numbered.retain(|(_, holding)| holding.not_after.is_some_and(|end| end <= time));
        Self::renumber(numbered)
    }

    fn renumber(numbered: Vec<(usize, Holding)>) -> Self {
        let moved: HashMap<_, _> = numbered.iter().enumerate().map(|(new, (old, _))| (*old, new)).collect();
        let follow = |position: Option<usize>| moved.get(&position?).copied();
        let holdings = numbered.into_iter().map(|(_, holding)| Holding {
            signed_by: follow(holding.signed_by),
            same_as: follow(holding.same_as),
            ..holding
        });
        Self { holdings: holdings.collect() }
    }
}
