//! The rule `committed-key`, and `unchecked` for a file that could not be searched.

use std::sync::Arc;

use pki_contract::internals::rules::core::unchecked;

use crate::check::prelude::*;
use crate::input::Place;

pub static CHECK: Check = Check { reports: &[&RULE], run };

pub static RULE: Rule = Rule { default: Action::Deny, ..Rule::new("committed-key", DOCS) };

const DOCS: Docs = Docs {
    meaning: "With --repository, a private key lies unencrypted in a file.",
    why: "Everyone who can clone the repository has it, also after it is deleted.",
    fix: "Replace the key, and keep the new one encrypted or out of Git.",
    example: Example::new(
        "",
        "\
apiVersion: v1
kind: Secret
metadata: {name: web, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: <leaf certificate>, tls.key: <leaf key>}",
    ),
};

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let manifests = scene.index.manifests;
    let Some(search) = &manifests.key_search else { return };
    let mut places: Vec<&Place> = manifests.all_objects().map(|object| &object.place).collect();
    places.sort_by_key(|place| (&place.file, place.line));
    places.dedup();
    for key in &search.keys {
        let message = format_args!(
            "holds an unencrypted private key ({}); replace the key, and keep the new one encrypted or out of Git",
            key.form
        );
        let finding =
            RULE.finding("content", message).about(key.pin.as_ref().map(About::pin).unwrap_or_default());
        let entry = out.add_to_file(file_place(&key.file, &key.path, key.line), finding);
        if let Some(place) = object_at(&places, &key.file, key.line) {
            entry.also_excepted_as(&place.namespace, &place.name);
        }
    }
    for file in &search.unsearched {
        let message =
            format_args!("{}, so a key cannot be ruled out; make it searchable, or pass --exclude", file.why);
        out.add_to_file(file_place(&file.file, &file.path, 1), unchecked::RULE.finding("content", message));
    }
}

/// Named by its path in the repository, so that no exception or baseline depends on how a folder was typed.
fn file_place(file: &Arc<str>, path: &str, line: usize) -> Place {
    Place { kind: "File".into(), namespace: String::new(), name: path.into(), file: file.clone(), line }
}

/// The last object to start at or above the line, unless another shares its line. `places` are sorted.
fn object_at<'a>(places: &[&'a Place], file: &str, line: usize) -> Option<&'a Place> {
    let above = places.get(..places.partition_point(|place| (&*place.file, place.line) <= (file, line)))?;
    match above {
        [.., other, last] if (&other.file, other.line) == (&last.file, last.line) => None,
        [.., last] if *last.file == *file => Some(last),
        _ => None,
    }
}
