//! The inventory and the ownership table, as text.

use std::io::{self, Write};

use pki_contract_offline::{ContractRow, Holding, printable};

use crate::report::{BOLD, full_name};

pub fn inventory(out: &mut impl Write, holdings: &[Holding]) -> io::Result<()> {
    if holdings.is_empty() {
        return writeln!(out, "Nothing to list: no keys or certificates.");
    }
    let header =
        ["NAMESPACE", "NAME", "KIND", "ROLE", "OWNER", "SIGNER", "EXPIRES", "EXPOSED"].map(String::from);
    let rows = holdings.iter().map(|holding| {
        let signer = holding
            .signed_by
            .and_then(|at| holdings.get(at))
            .map_or(holding.signer.clone(), |ca| full_name(&ca.place));
        let Holding { place, role, owner, expires, exposed, .. } = holding;
        let cells = [
            &*place.namespace,
            &place.name,
            place.kind,
            role,
            owner,
            &signer,
            expires,
            if *exposed { "yes" } else { "no" },
        ];
        cells.map(|cell| {
            if cell.is_empty() { "-".into() } else { printable(&cell.chars().take(253).collect::<String>()) }
        })
    });
    let rows: Vec<_> = std::iter::once(header).chain(rows).collect();
    let widths: [usize; 8] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(out, "{}", line.trim_end())
    })
}

pub fn contract(out: &mut impl Write, rows: &[ContractRow]) -> io::Result<()> {
    if rows.is_empty() {
        return writeln!(out, "The contract lists no engines.");
    }
    for entries in rows.chunk_by(|a, b| (&a.source, &a.engine) == (&b.source, &b.engine)) {
        let ContractRow { source, engine, owner, tier, minted_by, .. } = &entries[0];
        writeln!(
            out,
            "{BOLD}{}{BOLD:#} ({source}): owner {owner}, tier {tier}, minted by {minted_by}",
            printable(engine)
        )?;
        for ContractRow { role, matches, terms, .. } in entries {
            writeln!(out, "  {role:12}  {}", printable(matches))?;
            if !terms.is_empty() {
                writeln!(out, "  {:12}    {}", "", printable(terms))?;
            }
        }
    }
    Ok(())
}
