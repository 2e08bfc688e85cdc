//! What the page's worker calls. Answers are JSON, and `page/core/shapes.ts` gives their shape.

use pki_contract_offline::commands::check::{Note, Options, check};
use pki_contract_offline::commands::init::Draft;
use pki_contract_offline::commands::inventory::Inventory;
use pki_contract_offline::index::Index;
use pki_contract_offline::reach::Reach;
use pki_contract_offline::{Manifests, Policy, is_subdomain};
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

/// Settings, and the files to judge by them.
#[wasm_bindgen]
pub struct Audit {
    policy: Policy,
    manifests: Manifests,
}

#[wasm_bindgen]
impl Audit {
    /// `namespace` is for objects that name none. A misspelt one would match no entry, and so pass everything.
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str, namespace: &str) -> Result<Self, String> {
        if !is_subdomain(namespace) {
            return Err("Default namespace: write a Kubernetes name: small letters, digits and dashes".into());
        }
        let policy = Policy::new(settings.as_bytes()).map_err(|problem| format!("Settings: {problem}"))?;
        Ok(Self { policy, manifests: Manifests::new(namespace) })
    }

    pub fn read(&mut self, file: &str, bytes: Vec<u8>) {
        self.manifests.read(file, bytes);
        self.manifests.sort();
    }

    /// Judges at `now`, in Unix seconds.
    pub fn check(&self, now: f64) -> String {
        let (Self { policy, manifests }, now) = (self, now as i64);
        let answer = check(
            policy,
            manifests,
            Options { now, has_default_settings: true, baseline: None, stored: None, progress: &|| {} },
        );
        let passed_over = manifests.passed_over.iter().map(|part| {
            let (noun, why) = part.reason.words();
            json!({"file": *part.file, "line": part.line, "noun": noun, "why": why})
        });
        json!({
            "now": now,
            "objects": manifests.objects.len(),
            "checked": answer.summary.checked,
            "unreadable": manifests.unreadable,
            "passedOver": passed_over.collect::<Vec<_>>(),
            "hasNoEntry": answer.notes.contains(&Note::NoEntryMatches),
            "lacksBindings": answer.notes.contains(&Note::NoBindings),
            "findings": answer.findings,
            "excepted": answer.summary.excepted,
            "staleExceptions": answer.stale_exceptions,
            "labelled": answer.labelled,
            "inventory": Inventory::by_object(&answer.index, &Reach::new(&answer.index)).holdings,
        })
        .to_string()
    }

    #[wasm_bindgen(js_name = whoCan)]
    pub fn who_can(&self, namespace: &str, name: &str) -> String {
        let index = Index::new(&self.policy, &self.manifests);
        let reach = Reach::new(&index);
        json!({"access": reach.access(&reach.key(namespace, name)), "lacks": reach.lacks()}).to_string()
    }

    /// What `pki-contract init` prints.
    pub fn contract(&self) -> Result<String, String> {
        Draft::of(&self.manifests).map(|draft| draft.to_string())
    }
}
