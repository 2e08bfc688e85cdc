//! Runs the user's own Kustomize, with no plugin enabled.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use pki_contract_offline::Manifests;
use serde_json::{Value, json};

const LONGEST_MESSAGE: usize = 300;

/// `kustomize build`, or else kubectl's copy of it.
#[derive(Clone, Copy)]
pub struct Program([&'static str; 2]);

/// One run of Kustomize. All paths are absolute.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Build {
    pub folder: PathBuf,
    pub resources: Vec<PathBuf>,
    pub components: Vec<PathBuf>,
    /// More fields of the kustomization, as JSON.
    pub settings: String,
    /// Values for `${NAME}`.
    pub variables: BTreeMap<String, String>,
    /// Flux lets a kustomization read files outside its folder.
    pub is_for_flux: bool,
}

impl Build {
    pub fn of(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            resources: vec![folder.to_owned()],
            components: Vec::new(),
            settings: "{}".into(),
            variables: BTreeMap::new(),
            is_for_flux: false,
        }
    }
}

impl Program {
    pub fn find() -> io::Result<Self> {
        let starts = |Self(words): &Self| Command::new(words[0]).args([words[1], "--help"]).output().is_ok();
        let found = [Self(["kustomize", "build"]), Self(["kubectl", "kustomize"])].into_iter().find(starts);
        found.ok_or_else(|| io::Error::other("--kustomize needs `kustomize` or `kubectl` on PATH"))
    }

    /// Each object's `origin` is a resolved path. Only a kustomization can ask for origins, and the user's
    /// files are not ours to edit, so one in a temporary folder includes them.
    pub fn render(self, build: &Build, file: &str, namespace: &str) -> Result<Manifests, String> {
        let mut manifests = Manifests::new(namespace);
        if build.resources.is_empty() {
            return Ok(manifests);
        }
        let scratch =
            tempfile::tempdir().map_err(|error| format!("no temporary folder can be made: {error}"))?;
        let here = scratch.path().canonicalize().map_err(|error| error.to_string())?;
        let mut wrapper: Value = serde_json::from_str(&build.settings).map_err(|error| error.to_string())?;
        let from_here = |paths: &[PathBuf]| paths.iter().map(|path| relative(path, &here)).collect::<Value>();
        wrapper["resources"] = from_here(&build.resources);
        wrapper["components"] = from_here(&build.components);
        wrapper["buildMetadata"] = json!(["originAnnotations"]);
        fs::write(here.join("kustomization.yaml"), wrapper.to_string()).map_err(|error| error.to_string())?;

        let mut arguments: Vec<OsString> = vec![self.0[1].into(), here.clone().into()];
        arguments.extend(build.is_for_flux.then(|| OsString::from("--load-restrictor=LoadRestrictionsNone")));
        let mut command = Command::new(self.0[0]);
        command.args(arguments).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
        let output = command.output().map_err(|error| error.to_string())?;
        if !output.status.success() {
            return Err(cause(&String::from_utf8_lossy(&output.stderr)));
        }
        manifests.allow_empty = true;
        manifests.read(file, substitute(&String::from_utf8_lossy(&output.stdout), &build.variables).into());
        manifests.retain_objects(|object| {
            let resolved = object.origin.take().and_then(|path| here.join(path).canonicalize().ok());
            object.origin = resolved.map(|path| path.display().to_string());
            true
        });
        Ok(manifests)
    }
}

/// Kustomize refuses an absolute path to a folder.
fn relative(path: &Path, base: &Path) -> String {
    let names = |path: &Path| -> Vec<String> {
        let names =
            path.components().filter(|step| matches!(step, Component::Normal(_) | Component::ParentDir));
        names.map(|step| step.as_os_str().to_string_lossy().into_owned()).collect()
    };
    "../".repeat(names(base).len()) + &names(path).join("/")
}

/// Flux's `${NAME}` and `${NAME:=default}`. Any other may get its value in the cluster, and so stays.
fn substitute(text: &str, variables: &BTreeMap<String, String>) -> String {
    let mut pieces = text.split("${");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once('}').filter(|_| !filled.ends_with('$')).and_then(|(inside, rest)| {
            let name = inside.split_once(":=").or(inside.split_once(":-")).map_or(inside, |(name, _)| name);
            Some([variables.get(name).filter(|value| !value.contains('\n'))?.as_str(), rest])
        });
        filled.extend(known.unwrap_or(["${", piece]));
    }
    filled
}

/// The last step of Kustomize's message, up to where it starts to quote a file's content.
fn cause(message: &str) -> String {
    let message = message.split_once("rror: ").map_or(message, |(_, error)| error);
    // A transformer's whole configuration comes before what is wrong with it.
    let message = match message.split_once(" with config: `") {
        Some((what, rest)) => format!("{what}: {}", rest.split_once("\n`: ").map_or("", |(_, why)| why)),
        None => message.to_owned(),
    };
    let message = message.lines().next().unwrap_or_default();
    let end = message.find(['[', '{', '`']).unwrap_or(message.len());
    let mut message = &message[..end];
    for start in ["invalid literal source", "is not a valid key name", "invalid utf8"] {
        if message.contains(start) {
            return format!("a generator's input is wrong: {start}");
        }
    }
    // Each kustomization on the way adds its own path, the temporary one too.
    for step in ["recursed accumulation of ", "couldn't make target for path ", "must resolve to a file"] {
        if let Some((_, inner)) = message.rsplit_once(step) {
            message = inner.split_once("': ").map_or(inner, |(_, cause)| cause);
        }
    }
    let message = message.trim_start_matches("accumulating resources: ");
    // Between double quotes only the name of a field or of a patch's target is safe, and a URL is said twice.
    let mut pieces = message.split('"');
    let mut said = pieces.next().unwrap_or_default().to_owned();
    while let Some(quoted) = pieces.next() {
        match said.strip_suffix("Get ") {
            Some(before) => {
                said = before.to_owned() + pieces.next().unwrap_or_default().trim_start_matches(": ")
            }
            None if ["unknown field ", "merge patch "].iter().any(|end| said.ends_with(end)) => {
                said.extend(["`", quoted, "`", pieces.next().unwrap_or_default()]);
            }
            None => break,
        }
    }
    let words: Vec<_> = said.split_whitespace().map(without_credentials).collect();
    words.join(" ").chars().take(LONGEST_MESSAGE).collect()
}

/// A remote resource's URL may have a password or a token.
fn without_credentials(word: &str) -> String {
    let Some((scheme, rest)) = word.split_once("://") else { return word.into() };
    let rest = rest.rsplit('@').next().and_then(|rest| rest.split('?').next());
    format!("{scheme}://{}", rest.unwrap_or_default())
}
