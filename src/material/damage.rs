//! Names the reason why Go finds no block of the kind that it wants in a text.

use memchr::memmem;

use super::pem::{self, Block, CERTIFICATE};
use super::{Cause, der, encoding, from, until};

fn has(text: &[u8], needle: &[u8]) -> bool {
    memmem::find(text, needle).is_some()
}

/// The identifier that starts a curve which is spelled out rather than named.
const PRIME_FIELD: &[u8] = b"\x06\x07\x2a\x86\x48\xce\x3d\x01\x01";

/// Why a key block does not parse.
pub fn bad_key(block: &Block) -> Cause {
    if block.label == b"ENCRYPTED PRIVATE KEY" || has(block.headers, b"ENCRYPTED") {
        "the key is encrypted, and Go cannot ask for a passphrase; decrypt it with `openssl pkey`"
    } else if block.label == b"OPENSSH PRIVATE KEY" {
        "the key is in OpenSSH format; convert it with `ssh-keygen -p -m PKCS8`"
    } else if has(&block.der, PRIME_FIELD) {
        "the key has explicit curve parameters, which Go refuses; convert it with `openssl ec -param_enc named_curve`"
    } else {
        "is not a whole RSA, ECDSA (NIST curve) or Ed25519 key in PKCS#1, PKCS#8 or SEC1; export it again"
    }
}

pub fn no_key(text: &[u8]) -> Cause {
    broken_block(text).unwrap_or_else(|| match pem::blocks(text).last() {
        Some(block) if block.label == CERTIFICATE => {
            "holds a certificate and no key; if the fields are swapped, swap them back"
        }
        Some(_) => "holds PEM blocks but no PRIVATE KEY; put the private key here",
        None => not_pem(text),
    })
}

pub fn no_certificate(text: &[u8]) -> Cause {
    broken_block(text).unwrap_or_else(|| match pem::blocks(text).last() {
        Some(block) if block.is_key() => {
            "holds a private key and no certificate; if the fields are swapped, swap them back"
        }
        Some(block) => other_label(&block),
        None => not_pem(text),
    })
}

pub fn other_label(block: &Block) -> Cause {
    match block.label {
        b"TRUSTED CERTIFICATE" => {
            "is OpenSSL's TRUSTED CERTIFICATE, which Go skips; convert it with `openssl x509`"
        }
        b"CERTIFICATE REQUEST" | b"NEW CERTIFICATE REQUEST" => {
            "holds a signing request; put the issued certificate here"
        }
        b"PKCS7" => "holds a PKCS#7 bundle; convert it with `openssl pkcs7 -print_certs`",
        _ => "holds a block that is not a plain CERTIFICATE; keep only certificates here",
    }
}

/// Why Go passes over the first armour in the text that is not a whole block.
pub fn broken_block(text: &[u8]) -> Option<Cause> {
    if !pem::has_armour(text) {
        return None;
    }
    let mut end = 0;
    let gaps = pem::blocks(text).map(|block| std::mem::replace(&mut end, block.span.end)..block.span.start);
    let damaged = gaps.filter_map(|gap| text.get(gap)).find(|gap| pem::has_armour(gap));
    let text = damaged.or_else(|| Some(from(text, end)).filter(|rest| pem::has_armour(rest)))?;
    let Some(begin) = memmem::find(text, b"-----BEGIN ") else {
        return Some("a BEGIN line is missing or mangled; it needs five dashes on each side");
    };
    let (before, block) = (until(text, begin), from(text, begin + 5));
    let before = before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    let after_label = from(block, memmem::find(block, b"-----").map_or(block.len(), |at| at + 5));
    let rest_of_line = after_label.split(|byte| *byte == b'\n').next().unwrap_or_default().trim_ascii();
    Some(if rest_of_line.starts_with(b"\\n") || rest_of_line.starts_with(b"\\r") {
        "has literal \\n escapes (a backslash and an n) for line ends; write real line ends"
    } else if before.ends_with(b"\xef\xbb\xbf") {
        "has a byte-order mark (BOM) before BEGIN; save it as UTF-8 without one"
    } else if rest_of_line.len() > 8 {
        "has lost its line ends; put BEGIN, the body and END on lines of their own, each with a newline"
    } else if !before.is_empty() && before.trim_ascii().is_empty() {
        "is indented; BEGIN and END must start their lines"
    } else if !before.is_empty() || !rest_of_line.is_empty() {
        "has stray characters on its BEGIN line; remove quotes or extra dashes"
    } else if has(block, b"-----\r\r") || block.ends_with(b"-----\r") {
        "has stray carriage returns; convert its line ends to LF"
    } else if has(block, b"----------BEGIN ") || has(block, b"----- -----BEGIN ") {
        "has blocks glued together; put a line end (newline) after each END line"
    } else if has(block, b" -----END ") || has(block, b"\t-----END ") {
        "is indented, or has lost a line end; BEGIN and END must start their lines"
    } else if !has(block, b"\n-----END ") {
        "a block is cut short, with no END line of its own; copy it whole"
    } else {
        "a block has bad base64 or an END line that does not match; copy it again"
    })
}

fn not_pem(text: &[u8]) -> Cause {
    let is_der = |bytes: &[u8]| der::Der(bytes).take(der::SEQUENCE).is_some_and(|value| value.len() > 32);
    match encoding::base64(text, b" \t\r\n") {
        Some(inner) if pem::has_armour(&inner) => "is base64 applied twice; encode the PEM text only once",
        Some(inner) if is_der(&inner) => {
            "is a base64 body with its PEM armour missing; add the BEGIN and END lines"
        }
        _ if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") => {
            "is UTF-16 with a byte-order mark (BOM); save it as UTF-8 without one"
        }
        _ if is_der(text) && !text.is_ascii() => {
            "is binary DER; convert it to PEM with `openssl x509` or `openssl pkey`"
        }
        _ => "is not PEM, as it has no BEGIN line; put PEM text here, or leave the field empty",
    }
}
