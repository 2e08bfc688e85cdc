//! What the kustomizations in the input include, patch and place, read without running Kustomize.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pki_contract_offline::Manifests;
use pki_contract_offline::input::single_document;
use serde_json::Value;

use super::flux::{Artifacts, FluxKustomization};
use super::{Roots, read_file};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn file_in(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// All paths are resolved.
#[derive(Default)]
pub struct Kustomizations {
    /// The folders that have one, but for components, which cannot be rendered alone.
    folders: BTreeSet<PathBuf>,
    /// For a file or a folder, the folders whose kustomization lists it.
    parents: HashMap<PathBuf, Vec<PathBuf>>,
    /// The `namespace` of a folder's kustomization.
    namespaces: HashMap<PathBuf, String>,
    patches: HashSet<PathBuf>,
}

/// Folders that Flux or Argo CD deploys, with all below them. A namespace overrides the objects' own.
type Deployed = HashMap<PathBuf, Vec<Option<String>>>;

impl Kustomizations {
    pub fn among<'a>(files: impl Iterator<Item = &'a Path>) -> Self {
        let mut all = Self::default();
        for file in files.filter(|file| FILE_NAMES.iter().any(|name| file.ends_with(name)) && file.is_file())
        {
            let Ok(folder) = file.with_file_name(".").canonicalize() else { continue };
            // Kustomize says what is wrong with one that is broken.
            let kustomization = parse(file).unwrap_or_default();
            for list in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
                all.patches.extend(paths(&folder, &kustomization[list]));
            }
            for path in ["resources", "bases", "components"]
                .iter()
                .flat_map(|list| paths(&folder, &kustomization[list]))
            {
                all.parents.entry(path).or_default().push(folder.clone());
            }
            if let Some(namespace) = kustomization["namespace"].as_str().filter(|name| !name.is_empty()) {
                all.namespaces.insert(folder.clone(), namespace.into());
            }
            if kustomization["kind"] != "Component" {
                all.folders.insert(folder);
            }
        }
        all
    }

    /// The folders of those that no other includes.
    pub fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().filter(|folder| !self.includes(folder))
    }

    pub fn includes(&self, resolved: &Path) -> bool {
        self.parents.contains_key(resolved)
    }

    pub fn has_patch(&self, path: &Path) -> bool {
        !self.patches.is_empty()
            && path.canonicalize().is_ok_and(|path| self.patches.contains(&path) && !self.includes(&path))
    }

    /// Takes the namespace from each object that will get one only when it is rendered.
    pub fn unplace(&self, manifests: &mut Manifests, roots: &Roots) {
        let deployed = deployed(manifests, roots);
        if deployed.is_empty() && self.parents.is_empty() {
            return;
        }
        let (is_assumed, mut by_file) = (manifests.is_namespace_assumed, HashMap::<Arc<str>, _>::new());
        manifests.retain_objects(|object| {
            let placing = by_file.entry(object.place.file.clone()).or_insert_with(|| {
                let (folder, namespaces) =
                    self.placing(&Path::new(&*object.place.file).canonicalize().ok()?, &deployed)?;
                Some((roots.repository_path(folder), namespaces))
            });
            if let Some((folder, namespaces)) = placing
                && object.is_namespaced()
            {
                let is_given = object.names_namespace || !is_assumed;
                if !is_given || namespaces.iter().any(|namespace| *namespace != object.place.namespace) {
                    object.leave_to_be_placed_by(folder);
                }
            }
            true
        });
    }

    /// The nearest folder that deploys the file, and the namespaces that it and those above it impose.
    fn placing(&self, file: &Path, deployed: &Deployed) -> Option<(PathBuf, HashSet<String>)> {
        let mut nearest = self.parents.get(file).and_then(|parents| parents.iter().min().cloned());
        let (mut namespaces, mut seen, mut waiting) = (HashSet::new(), HashSet::new(), vec![file]);
        while let Some(path) = waiting.pop() {
            namespaces.extend(self.namespaces.get(path).cloned());
            for (folder, imposed) in path.ancestors().filter_map(|folder| deployed.get_key_value(folder)) {
                nearest.get_or_insert_with(|| folder.clone());
                namespaces.extend(imposed.iter().flatten().cloned());
            }
            let parents = self.parents.get(path).into_iter().flatten();
            waiting.extend(parents.map(PathBuf::as_path).filter(|parent| seen.insert(*parent)));
        }
        Some((nearest?, namespaces))
    }
}

fn deployed(manifests: &Manifests, roots: &Roots) -> Deployed {
    let (artifacts, mut deployed) = (Artifacts::among(&manifests.objects), Deployed::new());
    for object in &manifests.objects {
        if let Some(flux) = FluxKustomization::of(object)
            && let Some(namespace) = flux.target_namespace()
            && let Some(folder) = flux.folder(roots, &artifacts)
        {
            deployed.entry(folder).or_default().push(Some(namespace.into()));
        } else if object.is("argoproj.io", "Application")
            && let Ok(file) = Path::new(&*object.place.file).canonicalize()
        {
            // Its destination's namespace is only for objects that name none.
            let application: Value = serde_json::from_str(&object.json).unwrap_or_default();
            let sources = application["spec"]["sources"].as_array().into_iter().flatten();
            for path in
                sources.chain([&application["spec"]["source"]]).filter_map(|source| source["path"].as_str())
            {
                if let Some(folder) =
                    roots.above(&file).iter().find_map(|top| top.join(path).canonicalize().ok())
                {
                    deployed.entry(folder).or_default().push(None);
                }
            }
        }
    }
    deployed
}

fn parse(file: &Path) -> Option<Value> {
    serde_json::from_str(&single_document(&read_file(file).ok()?).ok()?).ok()
}

/// An item of these lists is a path, or a map with one.
fn paths(folder: &Path, list: &Value) -> Vec<PathBuf> {
    let items = list.as_array().into_iter().flatten();
    let paths = items.filter_map(|item| item.as_str().or(item["path"].as_str()));
    paths.filter_map(|path| folder.join(path).canonicalize().ok()).collect()
}
