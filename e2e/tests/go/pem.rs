//! Two blocks of PEM, as editors, templates and shells damage them.

use pki_contract_e2e::pki::{Kind, Spec};

use crate::question::{Case, Question};

const INSERTED: [&str; 18] = [
    " ",
    "\t",
    "\r",
    "\n",
    "\r\n",
    "\n\n",
    "-",
    "=",
    ":",
    "#",
    "\u{feff}",
    "\u{a0}",
    "\0",
    "Name: value\n",
    "-----BEGIN CERTIFICATE-----\n",
    "-----END CERTIFICATE-----\n",
    "-----BEGIN ",
    "-----END ",
];

/// Up to three edits, each at the start or the end of a line, or in its middle.
fn damaged(text: &str, random: &mut fastrand::Rng) -> (String, String) {
    let (mut lines, mut name): (Vec<String>, _) =
        (text.split_inclusive('\n').map(String::from).collect(), String::new());
    for _ in 0..random.usize(1..=3) {
        // Armour decides most, so its lines and their neighbours are chosen most.
        let edges: Vec<usize> = (0..lines.len()).filter(|at| lines[*at].contains("-----")).collect();
        let number = (random.choice(edges).unwrap_or(0) + random.usize(..4) / 3).min(lines.len() - 1);
        let line = &mut lines[number];
        let at = line.floor_char_boundary([0, 8, line.len().saturating_sub(1)][random.usize(..3)]);
        match INSERTED.get(random.usize(..INSERTED.len() + 3)) {
            Some(inserted) => {
                line.insert_str(at, inserted);
                name += &format!("{inserted:?} at {number}:{at}; ");
            }
            None if at < line.len() => name += &format!("no {:?} at {number}:{at}; ", line.remove(at)),
            None => {}
        }
    }
    (name, lines.concat())
}

pub fn cases() -> Vec<Case> {
    let random = &mut fastrand::Rng::with_seed(3);
    // Unlike ECDSA's, these signatures have one length, so the lines are the same in every run.
    let [first, second] =
        ["first", "second"].map(|name| Spec { key: Kind::Ed25519, ..Spec::ca(name) }.self_signed());
    let (bundle, both) = (first.crt.clone() + &second.crt, first.crt + &first.key);
    let mut cases = Vec::new();
    for _ in 0..1500 {
        let (name, ca) = damaged(&bundle, random);
        cases.push(Question::Pool { ca }.named(format!("bundle with {name}")));
        let (name, text) = damaged(&both, random);
        cases.push(Question::Pair { crt: text.clone(), key: text }.named(format!("pair with {name}")));
    }
    cases
}
