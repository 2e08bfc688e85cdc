//! `init --update`: a settings file with what its cluster has gained.

use std::collections::BTreeSet;

use pki_contract::internals::contract::glob;
use pki_contract::internals::contract::schema::{Choice, Custody, Text};
use serde::Serialize;

use super::document::{Document, Step};
use super::known::Known;
use super::yaml::{Yaml, list};
use super::{CustodyItem, Draft, Limits, PresetInUse, PublicIssuer, Trust, custody, presets, readers};
use crate::index::{Index, Secret};
use crate::reach::Reach;
use crate::{Manifests, Policy};

#[derive(Serialize)]
pub struct Update {
    /// The whole file.
    pub text: String,
    /// Each addition, in words.
    pub added: Vec<String>,
}

impl Update {
    /// It takes nothing out, and trusts nobody new: a new controller or reader stays a finding.
    pub fn of(settings: &[u8], manifests: &Manifests) -> Result<Self, String> {
        let known = Known::load()?;
        let mut file = File { document: Document::parse(settings)?, added: Vec::new() };
        let (presets, moved) = presets::in_use(&known, manifests)?;
        let policy = Policy::new(settings)?;
        for preset in &presets {
            file.add_preset(&policy, preset)?;
        }
        file.add(Draft { custody: unnamed(&policy, moved), ..Draft::default() })?;

        // As in `Draft::of`, the presets say which keys are CAs', and where.
        let policy = Policy::new(file.document.text()?.as_bytes())?;
        let index = Index::new(&policy, manifests);
        file.add_pins(&index)?;
        file.add_namespaces(&index)?;
        let mut custody = unnamed(&policy, custody::of_shared(&index));
        if !custody.is_empty() {
            let reach = Reach::new(&index);
            readers::add(&index, &reach, &Trust::of(&known, &presets, &reach), &mut custody);
        }
        let (limits, public_issuers) = (Limits::lacked(&index), PublicIssuer::lacked(&known, &index));
        file.add(Draft { custody, limits, public_issuers, ..Draft::default() })?;

        let text = file.document.text()?;
        Policy::new(text.as_bytes()).map_err(|error| format!("the settings came out invalid: {error}"))?;
        Ok(Self { text, added: file.added })
    }
}

/// Those whose key no item of the file names. Another Secret with a named key is a copy, and stays a finding.
fn unnamed(policy: &Policy, mut items: Vec<CustodyItem>) -> Vec<CustodyItem> {
    items.retain(|item| {
        let mut own = policy.0.settings.custody.iter();
        !own.any(|own| item.names.iter().any(|name| own.is_home(&item.namespace, name)))
    });
    items
}

/// Whether the globs have decided on the name, either way. An empty list takes in every name.
fn mentions(globs: &[Text], name: &str) -> bool {
    globs.is_empty() || globs.iter().any(|each| glob::fits(each.trim_start_matches('!'), name))
}

struct File {
    document: Document,
    added: Vec<String>,
}

impl File {
    fn add(&mut self, draft: Draft) -> Result<(), String> {
        for section in draft.sections() {
            self.document.append(&[], section.key, &section.items.0)?;
        }
        for item in &draft.custody {
            let remarks = item.remarks.join(" ");
            self.added.push(format!("a custody item for {} in {}. {remarks}", item.name, item.namespace));
        }
        self.added.extend(draft.limits.issuers.iter().map(|issuer| format!("limits for {issuer}")));
        self.added.extend(draft.limits.requester.iter().map(|user| format!("the trusted requester {user}")));
        self.added
            .extend(draft.public_issuers.iter().map(|each| format!("an edge engine for {}", each.issuer)));
        Ok(())
    }

    fn add_preset(&mut self, policy: &Policy, preset: &PresetInUse) -> Result<(), String> {
        let chosen: Vec<_> = policy.0.sources("").filter_map(|source| source.preset).collect();
        let namesakes = || chosen.iter().filter(|each| &*each.name == preset.name);
        if namesakes().next().is_some() {
            let is_new =
                |namespace: &&String| !namesakes().any(|each| mentions(&each.namespaces.0, namespace));
            let namespaces: Vec<_> = preset.namespaces.iter().filter(is_new).collect();
            // Platforms that were added have moved the file's own presets down.
            let listed = Policy::new(self.document.text()?.as_bytes())?;
            let mut listed = listed.0.settings.presets.as_deref().unwrap_or_default().iter();
            if let Some(at) = listed.position(|Choice(each)| &*each.name == preset.name) {
                let about = format!("to the preset {}", preset.name);
                self.add_names(&[Step::Key("presets"), Step::Index(at)], "namespaces", namespaces, &about)?;
            }
            return Ok(());
        }
        // A list in the file takes the place of the default.
        if Policy::new(self.document.text()?.as_bytes())?.0.settings.presets.is_none() {
            let defaults: Vec<_> = chosen.iter().map(|each| &*each.name).collect();
            self.document.append(&[], "presets", &list(defaults))?;
        }
        let mut item = Yaml::default();
        preset.write(&mut item);
        match preset.is_platform {
            true => self.document.prepend("presets", &item.0)?,
            false => self.document.append(&[], "presets", &item.0)?,
        }
        self.added.push(format!("the preset {}, for {}", preset.name, preset.shown_by));
        Ok(())
    }

    /// An old pin stays, since a copy of the old key is as much a leak while its certificate lasts.
    fn add_pins(&mut self, index: &Index) -> Result<(), String> {
        let own = &index.contract.settings.custody;
        let mut pins = vec![BTreeSet::new(); own.len()];
        for secret in index.secrets().filter(|secret| !secret.custody.is_empty()) {
            let guarding =
                || own.iter().enumerate().filter(|(_, item)| item.is_home(&secret.namespace, &secret.name));
            let pinning = guarding().find(|(_, item)| !item.public_keys.is_empty());
            let at = pinning.or_else(|| guarding().next().filter(|_| secret.is_shared)).map(|(at, _)| at);
            if let Some(pins) = at.and_then(|at| pins.get_mut(at)) {
                pins.extend(new_pins(index, secret));
            }
        }
        for (at, (item, pins)) in own.iter().zip(pins).enumerate() {
            let about = format!("to the custody item {}", item.name);
            self.add_names(&[Step::Key("custody"), Step::Index(at)], "publicKeys", &pins, &about)?;
        }
        Ok(())
    }

    fn add_namespaces(&mut self, index: &Index) -> Result<(), String> {
        let present = Limits::domain_like_namespaces(index);
        for (at, limit) in index.contract.settings.certificates.iter().enumerate() {
            let listed = &limit.allow.known_namespaces;
            if !listed.is_empty() {
                let path = [Step::Key("certificates"), Step::Index(at), Step::Key("allow")];
                let namespaces = present.iter().filter(|namespace| !mentions(listed, namespace));
                self.add_names(&path, "knownNamespaces", namespaces, &format!("to certificates[{at}]"))?;
            }
        }
        Ok(())
    }

    fn add_names<'n>(
        &mut self,
        path: &[Step],
        key: &str,
        names: impl IntoIterator<Item = &'n String>,
        about: &str,
    ) -> Result<(), String> {
        let names: Vec<_> = names.into_iter().collect();
        if !names.is_empty() {
            let list = list(names);
            self.document.append(path, key, &list)?;
            self.added.push(format!("{key} {list} {about}"));
        }
        Ok(())
    }
}

/// Those of its CAs' keys that no item has. With no CA in it, those of all its keys, unless one is pinned.
fn new_pins(index: &Index, secret: &Secret) -> Vec<String> {
    let mut marks = secret.holders.iter().map(|id| &index.holder(*id).marks);
    if marks.any(|marks| marks.is_helm_release || marks.is_next_key) {
        return Vec::new();
    }
    let keys: Vec<_> = index.keys_in(secret).into_iter().map(|id| index.key(id)).collect();
    let has_ca = keys.iter().any(|key| key.is_ca);
    let pins = keys.iter().filter(|key| key.is_ca == has_ca).map(|key| key.pin.to_string());
    // A key that another item pins has its home there, and this Secret is a copy.
    let has = |item: &Custody, pin: &str| item.public_keys.iter().any(|known| &**known == pin);
    let (pinned, new): (Vec<_>, Vec<_>) =
        pins.partition(|pin| index.contract.settings.custody.iter().any(|item| has(item, pin)));
    if has_ca || pinned.is_empty() { new } else { Vec::new() }
}
