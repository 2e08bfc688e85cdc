//! Finds private keys by content, through any wrapping, within one budget of work.
//!
//! A value is unpacked, searched as binary, unescaped, and searched as text. Each run of base64 or
//! hex in the text is decoded and treated as a value of its own, one layer down.

mod archives;
mod binary;
#[cfg(not(target_family = "wasm"))]
mod empty_password;
mod escapes;
mod form;
mod jwk;
mod openssh;
mod runs;
mod text;

use std::borrow::Cow;

use self::form::Form;
use super::budget::cost;
use super::{Budget, Certificate, PrivateKey, Work, from, lanes, until};

/// Compressed data that lies inside this many layers is not opened.
const MOST_PACKED_LAYERS: usize = 6;
/// Base64 shrinks with each layer, so no value of a legal size gets here.
const MOST_LAYERS: usize = 64;
const MOST_ESCAPE_PASSES: usize = 16;
/// Nothing shorter holds even a key's header.
const SHORTEST_KEY: usize = 16;
/// An RSA key of 8192 bits fits, as a JWK too.
const LARGEST_KEY: usize = 8 << 10;

/// Why something could not be opened.
pub type Obstacle = &'static str;
/// An error ends the scan of the value.
type Scanned = Result<(), Obstacle>;

const TOO_MUCH: Obstacle = "more than can be inspected at once";

#[derive(Debug)]
pub struct FoundKey {
    /// The number that the caller gave the value.
    pub value: usize,
    pub form: Form,
    /// Present where the key is whole, unencrypted, RSA, Ed25519 or on a NIST curve, and in DER, OpenSSH's format or a
    /// JWK in JSON. Keys that are not parsed are listed once for each form and value.
    pub parsed: Option<PrivateKey>,
}

impl FoundKey {
    /// It may be a template, prose, or a key that is damaged past recognition.
    pub fn is_bare_header(&self) -> bool {
        self.form == form::BARE_HEADER
    }

    /// It is under a password, which may be well known. Only a file's search tries the empty one.
    pub fn is_encrypted(&self) -> bool {
        form::ENCRYPTED.contains(&self.form)
    }

    /// It lies in the clear and may be a certificate's, but which key it is cannot be told.
    pub fn is_unidentified(&self) -> bool {
        let is_no_candidate =
            self.is_encrypted() || self.is_bare_header() || form::OUTSIDE_X509.contains(&self.form);
        self.parsed.is_none() && !is_no_candidate
    }
}

pub struct FoundCertificate {
    /// The number that the caller gave the value.
    pub value: usize,
    pub certificate: Certificate,
}

/// What a scan found, in the order of the values.
#[derive(Default)]
pub struct Contents {
    pub keys: Vec<FoundKey>,
    pub certificates: Vec<FoundCertificate>,
    pub unopened: Vec<(usize, Obstacle)>,
}

/// Searches each of the numbered values.
pub fn scan<'v>(values: impl Iterator<Item = (usize, &'v [u8])>, budget: &Budget) -> Contents {
    let mut scanner =
        Scanner { budget, found: Contents::default(), value: 0, held: 0, tally: Tally::default() };
    for (number, bytes) in values {
        scanner.value = number;
        if let Err(why) = scanner.scan(Cow::Borrowed(bytes), Layer::TOP) {
            scanner.give_up(why);
        }
        scanner.close_value();
    }
    scanner.found
}

/// Searches one value.
pub fn scan_one(value: &[u8], budget: &Budget) -> Contents {
    scan(std::iter::once((0, value)), budget)
}

#[derive(Clone, Copy)]
struct Layer {
    depth: usize,
    /// False for a guess at where a run starts, whose first bytes prove nothing.
    has_start: bool,
}

impl Layer {
    const TOP: Self = Self { depth: 0, has_start: true };

    fn inner(self) -> Self {
        Self { depth: self.depth + 1, has_start: true }
    }

    fn guessed(self) -> Self {
        Self { depth: self.depth + 1, has_start: false }
    }
}

struct Scanner<'a> {
    budget: &'a Budget,
    found: Contents,
    value: usize,
    held: usize,
    tally: Tally,
}

/// What has been found in the present value. A key in PEM or PKCS#12 is met twice, first by its wrapper
/// and then by its body, and is listed once.
#[derive(Default)]
struct Tally {
    last_wrapper: Form,
    wrappers: usize,
    bodies: usize,
    unparsed_forms: Vec<Form>,
}

impl Scanner<'_> {
    fn spend(&self, cost: usize) -> Scanned {
        if self.budget.spend(Work::Search, cost) { Ok(()) } else { Err(TOO_MUCH) }
    }

    /// Counts a buffer against the memory limit for as long as `work` runs.
    fn holding(&mut self, bytes: usize, work: impl FnOnce(&mut Self) -> Scanned) -> Scanned {
        self.held += bytes;
        let scanned = if self.held > self.budget.most_held() { Err(TOO_MUCH) } else { work(self) };
        self.held -= bytes;
        scanned
    }

    fn wrapper(&mut self, form: Form) {
        self.tally.last_wrapper = form;
        self.tally.wrappers += 1;
    }

    fn key(&mut self, form: Form, parsed: Option<PrivateKey>) -> Scanned {
        let is_wrapped = self.tally.bodies < self.tally.wrappers;
        self.tally.bodies += 1;
        if parsed.is_none() {
            if self.tally.unparsed_forms.contains(&form) {
                return self.spend(cost::LAYER);
            }
            self.tally.unparsed_forms.push(form);
        }
        // The wrapper is what a person sees, but an unparsed body's own form says more.
        let is_opened = [form::OPEN_PKCS8, form::OPEN_PKCS12].contains(&form);
        let form = if is_wrapped && parsed.is_some() && !is_opened { self.tally.last_wrapper } else { form };
        self.found.keys.push(FoundKey { value: self.value, form, parsed });
        self.spend(cost::LAYER + cost::BYTE_KEPT * size_of::<FoundKey>())
    }

    /// Lists a wrapper whose body was not found.
    fn close_value(&mut self) {
        let Tally { last_wrapper, wrappers, bodies, .. } = std::mem::take(&mut self.tally);
        if wrappers > bodies {
            let form = if last_wrapper == form::PEM { form::BARE_HEADER } else { last_wrapper };
            self.found.keys.push(FoundKey { value: self.value, form, parsed: None });
        }
    }

    fn give_up(&mut self, why: Obstacle) {
        if self.found.unopened.last().is_none_or(|(value, _)| *value != self.value) {
            self.found.unopened.push((self.value, why));
        }
    }

    fn scan(&mut self, mut bytes: Cow<[u8]>, layer: Layer) -> Scanned {
        if bytes.len() < SHORTEST_KEY && !archives::is_packed(&bytes) {
            return Ok(());
        }
        if layer.depth > MOST_LAYERS {
            return Err(TOO_MUCH);
        }
        let owned = |bytes: &Cow<[u8]>| if matches!(bytes, Cow::Owned(_)) { bytes.len() } else { 0 };
        let mut is_binary = false;
        for _ in 0..MOST_ESCAPE_PASSES {
            self.spend(cost::LAYER + cost::SKIM * bytes.len())?;
            if let Some(format) = archives::unopenable(&bytes).filter(|_| layer.has_start) {
                self.give_up(format);
            }
            // Every binary form has a byte below the tab, and text has none.
            is_binary = lanes::any(&bytes, |byte| lanes::within(byte, 0, 8));
            if is_binary {
                let mut rest = None;
                self.holding(owned(&bytes), |scanner| {
                    rest = scanner.unpack(&bytes, layer)?;
                    let rest = rest.as_deref();
                    scanner.holding(rest.map_or(0, <[u8]>::len), |scanner| {
                        scanner.binary(rest.unwrap_or(&bytes), layer)
                    })
                })?;
                bytes = rest.map_or(bytes, Cow::Owned);
            }
            match self.unescape(&bytes)? {
                Some(plain) => bytes = Cow::Owned(plain),
                None => break,
            }
        }
        let text = if is_binary { legible_part(&bytes) } else { &bytes };
        if text.is_empty() {
            return Ok(());
        }
        self.holding(owned(&bytes), |scanner| {
            scanner.text(text, layer)?;
            scanner.runs(text, layer)
        })
    }
}

/// Every text form has more than sixteen printable bytes in a row, which binary data seldom has.
/// This is the span from the first such stretch to the last, with a margin for dashes outside ASCII.
fn legible_part(bytes: &[u8]) -> &[u8] {
    const MARGIN: usize = 96;
    let printable = |byte| lanes::within(byte, b' ', b'~') | lanes::within(byte, b'\t', b'\r');
    let mut stretches = lanes::stretches(bytes, SHORTEST_KEY + 1, printable);
    let Some(first) = stretches.next() else { return &[] };
    let offset = |part: &[u8]| part.as_ptr().addr() - bytes.as_ptr().addr();
    let last = stretches.last().unwrap_or(first);
    from(until(bytes, offset(last) + last.len() + MARGIN), offset(first).saturating_sub(MARGIN))
}
