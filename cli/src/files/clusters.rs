//! `--kustomize`: renders each root of a repository, with all that its Flux Kustomizations lead to.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::ProgressBar;
use pki_contract_offline::input::{PassedOver, Reason};
use pki_contract_offline::{Manifests, Object, Unreadable, printable};
use rayon::prelude::*;

use super::flux::{Artifacts, FluxKustomization};
use super::kustomizations::{self, Kustomizations};
use super::origin::Tracer;
use super::render::{Build, Program};
use super::{Roots, Selection};

/// A Kustomization that leads to itself under a new name would never end.
const DEEPEST: usize = 16;

/// Where a cluster starts.
enum Root {
    Kustomization,
    /// Files that no kustomization lists, in a folder with a Flux Kustomization.
    Files(Vec<Arc<Object>>),
    /// The Flux Kustomization that deploys the folder in which it lies.
    Bootstrap(Build),
}

struct Renderer<'a> {
    program: Program,
    selection: &'a Selection<'a>,
    roots: &'a Roots,
    progress: &'a ProgressBar,
    artifacts: Artifacts,
    is_namespace_assumed: bool,
    tracer: Tracer,
    /// The folders and the files that are part of some cluster, resolved.
    used: HashSet<PathBuf>,
    failures: BTreeSet<(String, String)>,
    passed_over: BTreeSet<(Reason, Arc<str>, usize)>,
}

/// Leaves in `manifests.objects` those that no cluster has.
pub fn render(
    manifests: &mut Manifests,
    kustomizations: &Kustomizations,
    selection: &Selection,
    roots: &Roots,
    progress: &ProgressBar,
) -> io::Result<()> {
    if kustomizations.roots().next().is_none()
        && !manifests.has_kind("kustomize.toolkit.fluxcd.io", "Kustomization")
    {
        return Ok(());
    }
    let mut renderer = Renderer {
        program: Program::find()?,
        selection,
        roots,
        progress,
        artifacts: Artifacts::among(&manifests.objects),
        is_namespace_assumed: manifests.is_namespace_assumed,
        tracer: Tracer::default(),
        used: HashSet::new(),
        failures: BTreeSet::new(),
        passed_over: BTreeSet::new(),
    };
    for (folder, root) in renderer.find_roots(manifests, kustomizations) {
        if let Some(mut cluster) = renderer.cluster(&folder, root) {
            (cluster.is_whole, cluster.is_namespace_assumed) =
                (manifests.is_whole, manifests.is_namespace_assumed);
            cluster.sort();
            manifests.clusters.push(cluster);
        }
    }
    let Renderer { used, failures, passed_over, .. } = renderer;
    let is_left = |file: &str| !Path::new(file).canonicalize().is_ok_and(|path| used.contains(&path));
    manifests.retain_objects(|object| is_left(&object.place.file));
    // Over a part of the files, what is absent proves nothing.
    manifests.is_whole &= manifests.clusters.is_empty();
    manifests.passed_over.retain(|PassedOver { reason, file, .. }| match reason {
        Reason::KustomizePatch => !failures.is_empty(),
        Reason::Placeholder => is_left(file),
        _ => true,
    });
    manifests.passed_over.extend(passed_over.into_iter().map(|(reason, file, line)| PassedOver {
        reason,
        file,
        line,
    }));
    manifests.unreadable.extend(failures.into_iter().map(|(file, problem)| Unreadable {
        file,
        line: 0,
        problem,
    }));
    Ok(())
}

impl Renderer<'_> {
    /// What Flux deploys is a root only if no other has led to it, so it comes last.
    fn find_roots(&self, manifests: &Manifests, kustomizations: &Kustomizations) -> Vec<(PathBuf, Root)> {
        let (mut targets, mut bootstraps, mut loose) = (HashSet::new(), Vec::new(), BTreeMap::new());
        for flux in manifests.objects.iter().filter_map(|object| FluxKustomization::of(object)) {
            let Some(folder) = flux.folder(self.roots, &self.artifacts) else { continue };
            if flux.file.starts_with(&folder) {
                bootstraps.push((folder.clone(), Root::Bootstrap(flux.build(&folder))));
            } else if !kustomizations.includes(&flux.file) {
                loose.insert(flux.file.with_file_name(""), Vec::new());
            }
            targets.insert(folder);
        }
        for object in &manifests.objects {
            if let Ok(file) = Path::new(&*object.place.file).canonicalize()
                && !kustomizations.includes(&file)
                && let Some(objects) = loose.get_mut(&file.with_file_name(""))
            {
                objects.push(object.clone());
            }
        }
        let loose = loose.into_iter().map(|(folder, objects)| (folder, Root::Files(objects)));
        let all = loose.chain(kustomizations.roots().map(|folder| (folder.clone(), Root::Kustomization)));
        let (last, first): (Vec<_>, Vec<_>) =
            all.partition(|(folder, _)| folder.ancestors().any(|step| targets.contains(step)));
        bootstraps.sort_by(|a, b| a.0.cmp(&b.0));
        first.into_iter().chain(bootstraps).chain(last).collect()
    }

    fn cluster(&mut self, folder: &Path, root: Root) -> Option<Manifests> {
        let (mut objects, mut builds) = match root {
            Root::Files(mut objects) => {
                let is_new =
                    |file: &str| Path::new(file).canonicalize().is_ok_and(|path| !self.used.contains(&path));
                objects.retain(|object| is_new(&object.place.file));
                self.used.extend(
                    objects.iter().filter_map(|object| Path::new(&*object.place.file).canonicalize().ok()),
                );
                (objects, Vec::new())
            }
            _ if self.used.contains(folder) => return None,
            Root::Kustomization => (Vec::new(), vec![Build::of(folder)]),
            Root::Bootstrap(build) => (Vec::new(), vec![build]),
        };
        let (mut cluster, mut built, mut seen) = (Manifests::new("default"), HashSet::new(), HashSet::new());
        for _ in 0..DEEPEST {
            builds.retain(|build| built.insert(build.clone()));
            objects.extend(self.run(&std::mem::take(&mut builds)));
            for object in objects.drain(..).filter(|object| seen.insert(object.place.clone())) {
                builds.extend(self.follow(&object));
                if object.kind.is_some() && !object.placeholders.is_empty() {
                    self.passed_over.insert((
                        Reason::Placeholder,
                        object.place.file.clone(),
                        object.place.line,
                    ));
                }
                cluster.add_object(object);
            }
        }
        for build in builds {
            self.failures
                .insert((self.name(&build), format!("lies behind more than {DEEPEST} Flux Kustomizations")));
        }
        (!cluster.objects.is_empty()).then_some(cluster)
    }

    fn follow(&mut self, object: &Object) -> Option<Build> {
        let flux = FluxKustomization::of(object).filter(|flux| !flux.is_for_another_cluster())?;
        let folder = flux.folder(self.roots, &self.artifacts);
        if folder.is_none() {
            self.passed_over.insert((Reason::OtherRepository, object.place.file.clone(), object.place.line));
        }
        let folder = folder.filter(|folder| !self.selection.excludes(&self.roots.as_typed(folder)))?;
        Some(flux.build(&folder))
    }

    fn run(&mut self, builds: &[Build]) -> Vec<Arc<Object>> {
        let render = |build: &Build| {
            let name = self.name(build);
            self.progress.set_message(format!("rendering {}", printable(&name)));
            self.program.render(build, &name, self.selection.namespace)
        };
        let results: Vec<_> = builds.par_iter().map(render).collect();
        let mut objects = Vec::new();
        for (build, result) in builds.iter().zip(results) {
            let name = self.name(build);
            self.used
                .extend(build.resources.iter().chain([&build.folder]).filter(|path| path.is_dir()).cloned());
            match result {
                Ok(mut rendered) => {
                    rendered.retain_objects(|object| self.adopt(object, build, &name));
                    objects.append(&mut rendered.objects);
                    let problems = rendered
                        .unreadable
                        .into_iter()
                        .map(|error| format!("renders to what {}", error.problem));
                    self.failures.extend(problems.map(|problem| (name.clone(), problem)));
                }
                Err(message) => _ = self.failures.insert((name, format!("does not render: {message}"))),
            }
        }
        objects
    }

    /// False for an object from a file that is excluded.
    fn adopt(&mut self, object: &mut Object, build: &Build, name: &str) -> bool {
        if object.is_namespaced() && !object.names_namespace && self.is_namespace_assumed {
            object.leave_to_be_placed_by(&self.roots.repository_path(&build.folder));
        }
        let Some(origin) = object.origin.take().map(PathBuf::from) else {
            object.trace_to(name.into(), 1, None);
            return true;
        };
        let path = self.roots.as_typed(&origin);
        self.tracer.trace(object, &path);
        self.used.insert(origin);
        !self.selection.excludes(&path)
    }

    /// The file that an error lies on.
    fn name(&self, build: &Build) -> String {
        let path = kustomizations::file_in(&build.folder).unwrap_or_else(|| build.folder.clone());
        self.roots.as_typed(&path).display().to_string()
    }
}
