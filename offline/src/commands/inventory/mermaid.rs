//! The inventory as a Mermaid flowchart.

use std::collections::BTreeMap;

use super::{Holding, Inventory, Signature};
use crate::mermaid_text as escape;

impl Inventory {
    /// A solid arrow is a verified signature. A dotted one leads from a CA to its published
    /// certificate, or from a signer that is known only by name.
    pub fn mermaid(&self) -> String {
        let (mut chart, mut named) = (String::from("flowchart LR\n"), BTreeMap::new());
        for (at, holding) in self.holdings.iter().enumerate() {
            let Holding { place, title, role, signer, signature, .. } = holding;
            let exposed = if holding.exposed { ", exposed" } else { "" };
            let (title, home) = (escape(title), escape(&place.full_name()));
            chart += &format!("  n{at}[\"{title}<br>{home}<br>{role}{exposed}\"]\n");
            let arrow = if *signature == Signature::Verified { "-->" } else { "-.->" };
            match (holding.signed_by, signature) {
                (Some(ca), Signature::Itself) => chart += &format!("  n{ca} -. published as .-> n{at}\n"),
                (Some(ca), _) => chart += &format!("  n{ca} {arrow} n{at}\n"),
                (None, Signature::Itself | Signature::None) => {}
                (None, _) => {
                    let (next, scope) =
                        (named.len(), signer.starts_with("Issuer/").then_some(&place.namespace));
                    let number = named.entry((signer, scope)).or_insert(next);
                    chart += &format!("  x{number}([\"{}\"]) {arrow} n{at}\n", escape(signer));
                }
            }
        }
        chart
    }
}
