//! Base64 as Go reads it.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

/// Go demands padding but ignores stray bits in the last character.
const GO: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// Decodes standard base64, skipping the `ignored` characters. `base64-simd` takes a fifth of the
/// instructions, but reads only the canonical form.
pub fn base64(text: &[u8], ignored: &[u8]) -> Option<Vec<u8>> {
    base64_simd::STANDARD.decode_to_vec(text).ok().or_else(|| {
        let kept: Vec<u8> =
            text.iter().copied().filter(|byte| *byte > b' ' || !ignored.contains(byte)).collect();
        GO.decode(kept).ok()
    })
}
