//! Opens keys that are encrypted under the empty password, as `openssl pkcs12 -passout pass:` and Go's
//! `pkcs12.Encode` write them. Anyone can use such a key. The ciphers would not fit into the module.

use p12_keystore::error::Error;
use p12_keystore::{Pkcs12Archive, Pkcs12Limits};
use pkcs8::der::asn1::AnyRef;
use pkcs8::der::{Encode, Tag, TagNumber};

use super::{Obstacle, Scanner, binary, form};
use crate::material::PrivateKey;
use crate::material::budget::Purpose;
use crate::material::der::{Der, INTEGER, SEQUENCE};

/// The content type `data` of PKCS#7, and the bag type of an encrypted key.
const DATA: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01";
const ENCRYPTED_KEY_BAG: &[u8] = b"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x0a\x01\x02";
const VERSION: &[u8] = &[INTEGER, 1, 3];

/// The rounds of key derivation that one try may take. The library does not say how many it used, so each
/// try is paid for in full. The first covers what OpenSSL and Java write.
const ROUNDS: [u32; 3] = [50_000, 500_000, 5_000_000];
const INSTRUCTIONS_PER_ROUND: usize = 1_000;

impl Scanner<'_> {
    /// Lists the keys of a PKCS#12 store, or one encrypted PKCS#8 key. Returns whether there were any.
    pub(super) fn open_with_empty_password(&mut self, der: &[u8]) -> Result<bool, Obstacle> {
        let body = Der(der).take_ber(SEQUENCE).filter(|_| matches!(self.budget.purpose, Purpose::File(_)));
        let Some(body) = body else { return Ok(false) };
        let (form, archive) = if is_store(body) {
            (form::OPEN_PKCS12, self.open(der)?)
        } else if binary::key_form(body.len(), Der(body)) == Some(form::ENCRYPTED_PKCS8) {
            // This also opens the key of a store that the library cannot read whole, such as one in BER.
            (form::OPEN_PKCS8, self.open(&store_around(der).unwrap_or_default())?)
        } else {
            return Ok(false);
        };
        for bag in &archive.keys {
            self.key(form, PrivateKey::parse(bag.key.as_der()))?;
        }
        Ok(!archive.keys.is_empty())
    }

    /// Empty if the store has another password, or is damaged.
    fn open(&mut self, store: &[u8]) -> Result<Pkcs12Archive, Obstacle> {
        for rounds in ROUNDS {
            self.spend((rounds as usize + store.len()).saturating_mul(INSTRUCTIONS_PER_ROUND))?;
            let limits = Pkcs12Limits::default().max_kdf_cost(rounds.into());
            match Pkcs12Archive::from_pkcs12_with_limits(store, "", &limits) {
                Err(Error::InvalidParameters) => {}
                opened => return Ok(opened.unwrap_or_default()),
            }
        }
        self.give_up("an encrypted key on which the empty password would take too long to try");
        Ok(Pkcs12Archive::default())
    }
}

fn is_store(body: &[u8]) -> bool {
    let content = body.strip_prefix(VERSION).and_then(|rest| Der(rest).take_ber(SEQUENCE));
    content.is_some_and(|content| content.starts_with(DATA))
}

/// A store of that one key, since the library decrypts keys only in stores.
fn store_around(key: &[u8]) -> Option<Vec<u8>> {
    let wrap = |tag, parts: &[&[u8]]| AnyRef::new(tag, &parts.concat()).ok()?.to_der().ok();
    let explicit = Tag::ContextSpecific { constructed: true, number: TagNumber(0) };
    let typed = |kind, content: &[u8]| wrap(Tag::Sequence, &[kind, &wrap(explicit, &[content])?]);
    let list_of = |item: &[u8]| typed(DATA, &wrap(Tag::OctetString, &[&wrap(Tag::Sequence, &[item])?])?);
    wrap(Tag::Sequence, &[VERSION, &list_of(&list_of(&typed(ENCRYPTED_KEY_BAG, key)?)?)?])
}
