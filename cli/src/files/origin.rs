//! Traces a rendered object back to the lines that it was made from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pki_contract_offline::{Manifests, Object, decode};

use super::{git, read_file};

/// A file that objects are rendered from.
#[derive(Default)]
struct Unrendered {
    objects: HashMap<String, Vec<Arc<Object>>>,
    /// The number of the first line that has each `kind:` or `name:`, by the value.
    lines: HashMap<String, usize>,
}

#[derive(Default)]
pub struct Tracer(HashMap<PathBuf, Unrendered>);

impl Tracer {
    /// `path` is how findings are to spell the file. It need not exist.
    pub fn trace(&mut self, object: &mut Object, path: &Path) {
        let unrendered = self.0.entry(path.to_owned()).or_insert_with(|| read(path).unwrap_or_default());
        let (kind, name) = (&object.place.kind, &object.place.name);
        // Rendering may add a prefix, a suffix or a hash to a name, and change the namespace.
        let likeness = |other: &&Arc<Object>| {
            let length = name.contains(&other.place.name).then_some(other.place.name.len());
            (length, other.place.namespace == object.place.namespace)
        };
        let same = unrendered.objects.get(kind).and_then(|objects| objects.iter().rev().max_by_key(likeness));
        let generated = name.rsplit_once('-').map_or(&**name, |(stem, _hash)| stem);
        let mention =
            || [name.as_str(), generated, kind].iter().find_map(|word| unrendered.lines.get(*word)).copied();
        let line = same.map(|same| same.place.line).or_else(mention).unwrap_or(1);
        object.trace_to(path.display().to_string().into(), line, same.cloned());
    }
}

fn read(path: &Path) -> Option<Unrendered> {
    let bytes = path.is_file().then(|| read_file(path).ok())??;
    let mut unrendered = Unrendered::default();
    for (line, number) in decode(&bytes)?.lines().zip(1..) {
        if let Some(value) =
            line.strip_prefix("kind:").or(line.trim_start_matches([' ', '-']).strip_prefix("name:"))
        {
            unrendered.lines.entry(value.trim().into()).or_insert(number);
        }
    }
    let mut manifests = Manifests::new("default");
    manifests.read("", bytes);
    for object in manifests.objects {
        unrendered.objects.entry(object.place.kind.clone()).or_default().push(object);
    }
    Some(unrendered)
}

/// For the objects that came through these pipes. Helm's path starts at the chart's name, and Kustomize's
/// at the folder that it was given, so the file is looked for here, and then among those that Git tracks.
pub fn trace_piped(manifests: &mut Manifests, pipes: &[String]) {
    let is_piped =
        |object: &Object| object.origin.is_some() && pipes.iter().any(|pipe| **pipe == *object.place.file);
    if !manifests.objects.iter().any(|object| is_piped(object)) {
        return;
    }
    let tracked = git::tracked(Path::new("."), false).unwrap_or_default();
    let (mut tracer, mut paths) = (Tracer::default(), HashMap::new());
    manifests.retain_objects(|object| {
        if is_piped(object)
            && let Some(origin) = object.origin.clone()
        {
            let path = paths.entry(origin).or_insert_with_key(|origin| locate(origin, &tracked));
            tracer.trace(object, path);
        }
        true
    });
}

fn locate(origin: &str, tracked: &[PathBuf]) -> PathBuf {
    let tail = Path::new(origin.trim_start_matches("../"));
    let in_own_folder = tail.iter().skip(1).collect::<PathBuf>();
    let mut fitting = tracked.iter().filter(|path| path.ends_with(tail));
    match (fitting.next(), fitting.next()) {
        _ if Path::new(origin).is_file() => origin.into(),
        (Some(only), None) => only.clone(),
        _ if tail.is_file() => tail.into(),
        _ if in_own_folder.is_file() && Path::new("Chart.yaml").is_file() => in_own_folder,
        _ => origin.into(),
    }
}
