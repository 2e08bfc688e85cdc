//! Helm keeps each revision of a release in a Secret, with the whole chart: base64 of gzip of JSON.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use pki_contract::internals::material::Budget;
use pki_contract::internals::material::scan::{Contents, scan_one};
use serde_json::Value;

pub const SECRET_TYPE: &str = "helm.sh/release.v1";
/// More than the search itself unpacks.
const LARGEST: u64 = 32 << 20;

/// The files and manifests of the release that hold its keys and certificates, unless one would be lost.
pub fn excerpt(release: &[u8], whole: &Contents) -> Option<String> {
    let (packed, mut json) = (BASE64_STANDARD.decode(release).ok()?, Vec::new());
    GzDecoder::new(&*packed).take(LARGEST).read_to_end(&mut json).ok()?;
    let (mut waiting, mut kept) = (vec![serde_json::from_slice::<Value>(&json).ok()?], String::new());
    while let Some(value) = waiting.pop() {
        match value {
            Value::Array(items) => waiting.extend(items),
            Value::Object(members) => waiting.extend(members.into_values()),
            Value::String(text) => {
                let documents = text.split("\n---\n").filter(|text| counts(&scan(text)) != [0; 3]);
                kept.extend(documents.flat_map(|text| [text, "\n---\n"]));
            }
            _ => {}
        }
    }
    (counts(&scan(&kept)) == counts(whole)).then_some(kept)
}

fn scan(text: &str) -> Contents {
    scan_one(text.as_bytes(), &Budget::offline())
}

fn counts(found: &Contents) -> [usize; 3] {
    [found.keys.len(), found.certificates.len(), found.unopened.len()]
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_manifest_with_the_key_is_kept() {
        let secret = format!("kind: Secret\nstringData: {{a: AGE-SECRET-KEY-1{}}}", "Q".repeat(58));
        let release =
            json!({"config": {"password": "hunter2"}, "manifest": format!("kind: Service\n---\n{secret}")});
        let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(release.to_string().as_bytes()).unwrap();
        let release = BASE64_STANDARD.encode(packed.finish().unwrap());
        assert_eq!(excerpt(release.as_bytes(), &scan(&release)), Some(secret + "\n---\n"));
    }
}
