//! Damages DER in one place at a time, and keeps the lengths around that place right.

use p256::pkcs8::der::asn1::AnyRef;
use p256::pkcs8::der::{Decode, Encode};
use pki_contract_e2e::pki::{der, sequence};

const BIT_STRING: u8 = 3;
const OCTET_STRING: u8 = 4;
const CONSTRUCTED: u8 = 0x20;
const OTHER_TAGS: [u8; 8] = [0x02, 0x04, 0x0c, 0x13, 0x30, 0x31, 0x80, 0xa0];

/// Every edit of the element and of those within it. A name such as `.0.4 emptied` gives the position at
/// each level, and what was done there.
pub fn of(element: &[u8], random: &mut fastrand::Rng) -> Vec<(String, Vec<u8>)> {
    let (tag, value) = (element[0], AnyRef::from_der(element).unwrap().value());
    let mut edits = own(element, value, random);
    // A key or an extension's value is DER within a string.
    let (head, inner) = value.split_at(usize::from(tag == BIT_STRING));
    let list = sequence(&[inner]);
    let is_wrapper = matches!(tag, BIT_STRING | OCTET_STRING);
    let children = Vec::<AnyRef>::from_der(&list).unwrap_or_default();
    if tag & CONSTRUCTED == 0 && !(is_wrapper && children.len() == 1) {
        return edits;
    }
    let children: Vec<_> = children.iter().map(|child| child.to_der().unwrap()).collect();
    for (at, child) in children.iter().enumerate() {
        let (before, after) = (children[..at].concat(), children[at + 1..].concat());
        let placed = |(name, child): (String, Vec<u8>)| {
            (format!(".{at}{name}"), der(tag, &[head, &before, &child, &after]))
        };
        edits.extend(of(child, random).into_iter().map(placed));
    }
    edits
}

fn own(element: &[u8], value: &[u8], random: &mut fastrand::Rng) -> Vec<(String, Vec<u8>)> {
    let tag = element[0];
    let mut edits = vec![
        (" removed".into(), Vec::new()),
        (" doubled".into(), element.repeat(2)),
        (" emptied".into(), der(tag, &[])),
        (" with a zero in front".into(), der(tag, &[&[0], value])),
        (" with a stray byte".into(), der(tag, &[value, &[0]])),
        (" with a stray element".into(), der(tag, &[value, &[5, 0]])),
        (
            " with a long length".into(),
            [&[tag, 0x83, 0], &(value.len() as u16).to_be_bytes()[..], value].concat(),
        ),
    ];
    let retagged = |other: &u8| (format!(" tagged {other:02x}"), der(*other, &[value]));
    edits.extend(OTHER_TAGS.iter().filter(|other| **other != tag).map(retagged));
    if tag & CONSTRUCTED == 0 && !value.is_empty() {
        edits.push((" cut short".into(), der(tag, &[&value[..value.len() - 1]])));
        edits.push((" with its first bit flipped".into(), der(tag, &[&[value[0] ^ 0x80], &value[1..]])));
        for _ in 0..4 {
            let (mut changed, at) = (value.to_vec(), random.usize(..value.len()));
            changed[at] ^= 1 << random.u8(..8);
            edits.push((" with some bit flipped".into(), der(tag, &[&changed])));
        }
    }
    edits
}
