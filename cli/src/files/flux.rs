//! What Flux's kustomize-controller makes of a Kustomization.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pki_contract_offline::input::mentions_a_type;
use pki_contract_offline::{Object, decode};
use serde_json::{Value, json};

use super::render::Build;
use super::{Roots, has_extension, kustomizations, read_file};

/// `flux bootstrap` gives this name to the repository that it is run on.
const OWN_SOURCE: &str = "flux-system";

/// For each artifact of an ArtifactGenerator, its folders and the repository's that they are copied from.
pub struct Artifacts(HashMap<String, Vec<(PathBuf, PathBuf)>>);

impl Artifacts {
    pub fn among(objects: &[Arc<Object>]) -> Self {
        let mut all = HashMap::<_, Vec<_>>::new();
        for object in
            objects.iter().filter(|object| object.is("source.extensions.fluxcd.io", "ArtifactGenerator"))
        {
            let generator: Value = serde_json::from_str(&object.json).unwrap_or_default();
            for artifact in generator["spec"]["artifacts"].as_array().into_iter().flatten() {
                // `@monorepo/apps/**` is `apps`.
                let folder = |path: &Value| {
                    Some(PathBuf::from(path.as_str()?.split_once('/')?.1.trim_end_matches('*')))
                };
                let copies = artifact["copy"].as_array().into_iter().flatten();
                let name = artifact["name"].as_str().unwrap_or_default().to_owned();
                all.entry(name)
                    .or_default()
                    .extend(copies.filter_map(|copy| folder(&copy["to"]).zip(folder(&copy["from"]))));
            }
        }
        Self(all)
    }
}

pub struct FluxKustomization {
    spec: Value,
    /// Resolved.
    pub file: PathBuf,
}

impl FluxKustomization {
    pub fn of(object: &Object) -> Option<Self> {
        if !object.is("kustomize.toolkit.fluxcd.io", "Kustomization") {
            return None;
        }
        let spec = serde_json::from_str::<Value>(&object.json).ok()?.get_mut("spec")?.take();
        Some(Self { spec, file: Path::new(&*object.place.file).canonicalize().ok()? })
    }

    pub fn target_namespace(&self) -> Option<&str> {
        self.spec["targetNamespace"].as_str().filter(|namespace| !namespace.is_empty())
    }

    pub fn is_for_another_cluster(&self) -> bool {
        self.spec["kubeConfig"].is_object()
    }

    /// Its `path`, resolved, if that lies in this repository.
    pub fn folder(&self, roots: &Roots, artifacts: &Artifacts) -> Option<PathBuf> {
        let source = self.spec["sourceRef"]["name"].as_str().unwrap_or_default();
        let path = self.spec["path"].as_str().unwrap_or_default();
        let path = Path::new(path.trim_start_matches("./").trim_start_matches('/'));
        let paths: Vec<PathBuf> = match artifacts.0.get(source) {
            Some(copies) if self.spec["sourceRef"]["kind"] == "ExternalArtifact" => {
                copies.iter().filter_map(|(to, from)| Some(from.join(path.strip_prefix(to).ok()?))).collect()
            }
            // A source's URL does not tell whether it is this checkout, and every repository has a top.
            _ if path.file_name().is_none() && source != OWN_SOURCE => return None,
            _ => vec![path.to_owned()],
        };
        roots.above(&self.file).into_iter().find_map(|top| {
            let mut folders = paths.iter().filter_map(|path| top.join(path).canonicalize().ok());
            folders.find(|folder| folder.starts_with(top) && folder.is_dir())
        })
    }

    /// Flux adds these settings to the folder's kustomization. One around it has the same effect.
    pub fn build(&self, folder: &Path) -> Build {
        let mut settings = json!({});
        let copied = [
            ("namespace", "targetNamespace"),
            ("namePrefix", "namePrefix"),
            ("nameSuffix", "nameSuffix"),
            ("patches", "patches"),
        ];
        for (setting, field) in copied {
            if !self.spec[field].is_null() {
                settings[setting] = self.spec[field].clone();
            }
        }
        for (setting, field) in [("commonAnnotations", "annotations"), ("labels", "labels")] {
            if let Some(pairs) = self.spec["commonMetadata"].get(field) {
                settings[setting] = if field == "labels" { json!([{"pairs": pairs}]) } else { pairs.clone() };
            }
        }
        let components = self.spec["components"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let components = components.map(|path| folder.join(path));
        let skips_missing = self.spec["ignoreMissingComponents"] == true;
        let variables = self.spec["postBuild"]["substitute"].as_object().into_iter().flatten();
        let mut resources = Vec::new();
        list_resources(folder, &mut resources);
        Build {
            folder: folder.to_owned(),
            resources,
            components: components.filter(|path| !skips_missing || path.exists()).collect(),
            settings: settings.to_string(),
            variables: variables
                .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into())))
                .collect(),
            is_for_flux: true,
        }
    }
}

/// With no kustomization in a folder, Flux takes each manifest and each kustomization below it.
fn list_resources(folder: &Path, resources: &mut Vec<PathBuf>) {
    if kustomizations::file_in(folder).is_some() {
        return resources.push(folder.to_owned());
    }
    let mut children: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|child| child.path()).collect();
    children.sort();
    let is_manifest = |path: &Path| {
        read_file(path).ok().and_then(|bytes| decode(&bytes)).is_some_and(|text| mentions_a_type(&text))
    };
    for path in children {
        if path.is_dir() && !path.is_symlink() && !path.ends_with(".git") && !path.ends_with(".github") {
            list_resources(&path, resources);
        } else if (has_extension(&path, "yaml") || has_extension(&path, "yml"))
            && path.is_file()
            && is_manifest(&path)
        {
            resources.push(path);
        }
    }
}
