//! The inventory as a Mermaid flowchart.

use std::collections::BTreeMap;

use super::{Holding, Inventory};
use crate::mermaid_text as escape;

impl Inventory {
    /// A solid arrow is a verified signature. A dotted one leads from a CA to its published
    /// certificate, or from a signer that is known only by name.
    pub fn mermaid(&self) -> String {
        let (mut chart, mut outsiders) = (String::from("flowchart LR\n"), BTreeMap::new());
        for (at, holding) in self.holdings.iter().enumerate() {
            let Holding { place, role, signer, .. } = holding;
            let exposed = if holding.exposed { ", exposed" } else { "" };
            let (namespace, name) = (escape(&place.namespace), escape(&place.name));
            chart += &format!("  n{at}[\"{namespace}/{name}<br>{role}{exposed}\"]\n");
            match holding.signed_by {
                Some(ca) if holding.same_as == Some(ca) => {
                    chart += &format!("  n{ca} -. published as .-> n{at}\n")
                }
                Some(ca) => chart += &format!("  n{ca} --> n{at}\n"),
                None if signer.is_empty() || *signer == holding.subject => {}
                None => {
                    let (next, scope) =
                        (outsiders.len(), signer.starts_with("Issuer/").then_some(&place.namespace));
                    let outsider = outsiders.entry((signer, scope)).or_insert(next);
                    chart += &format!("  x{outsider}([\"{}\"]) -.-> n{at}\n", escape(signer));
                }
            }
        }
        chart
    }
}
