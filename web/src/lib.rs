//! What the page's worker calls. Answers are JSON, in the shapes of `answers.rs`.

mod answers;
#[cfg(test)]
mod tests;

use pki_contract_offline::commands::check::{Answer, Options, check};
use pki_contract_offline::commands::init::Draft;
use pki_contract_offline::commands::inventory::{Holding, Inventory};
use pki_contract_offline::reach::Reach;
use pki_contract_offline::{Manifests, Policy, Unreadable, is_subdomain};
use serde_json::to_string;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

use answers::{Chosen, Refusal, Report};

/// Settings, and the files to judge by them.
#[wasm_bindgen]
pub struct Input {
    policy: Policy,
    has_default_settings: bool,
    manifests: Manifests,
}

#[wasm_bindgen]
impl Input {
    /// `namespace` is for objects that name none, and may be empty. The error is a [`Refusal`].
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str, namespace: &str) -> Result<Self, String> {
        let refuse = |of, problem: &str| to_string(&Refusal { of, problem }).unwrap_or_default();
        // A misspelt one would match no entry, and so pass everything.
        if !namespace.is_empty() && !is_subdomain(namespace) {
            return Err(refuse("namespace", "Write a Kubernetes name: small letters, digits and dashes."));
        }
        let policy = Policy::new(settings.as_bytes()).map_err(|problem| refuse("settings", &problem))?;
        let mut manifests = Manifests::new(if namespace.is_empty() { "default" } else { namespace });
        manifests.is_namespace_assumed = namespace.is_empty();
        Ok(Self { policy, has_default_settings: settings.trim().is_empty(), manifests })
    }

    /// There are no bytes if the browser could not read the file.
    pub fn read(&mut self, file: &str, bytes: Option<Vec<u8>>) {
        match bytes {
            Some(bytes) => self.manifests.read(file, bytes),
            None => {
                let problem = "could not be opened; is it a folder?".into();
                self.manifests.unreadable.push(Unreadable { file: file.into(), line: 0, problem });
            }
        }
    }

    /// Judges at `now`, in Unix seconds.
    pub fn check(mut self, now: f64) -> Audit {
        self.manifests.sort();
        // A worker checks one input and is then ended, which frees it all.
        let input: &'static Self = Box::leak(Box::new(self));
        let (now, has_default_settings) = (now as i64, input.has_default_settings);
        let options = Options { now, has_default_settings, baseline: None, stored: None, progress: &|| {} };
        let answer: &'static Answer = Box::leak(Box::new(check(&input.policy, &input.manifests, options)));
        let reach = Reach::new(&answer.index);
        let rows = Inventory::distinct(&answer.index, &reach).by_expiry().holdings;
        Audit { now, answer, reach, rows }
    }
}

/// A judged input, kept for questions about it.
#[wasm_bindgen]
pub struct Audit {
    now: i64,
    answer: &'static Answer<'static>,
    reach: Reach<'static, 'static>,
    rows: Vec<Holding>,
}

#[wasm_bindgen]
impl Audit {
    pub fn report(&self) -> Result<String, JsError> {
        Ok(to_string(&Report::new(self.answer, &self.rows, self.now))?)
    }

    /// `row` is a position in the report's inventory.
    pub fn choose(&self, row: usize) -> Result<String, JsError> {
        let row = self.rows.get(row).ok_or_else(|| JsError::new("the inventory has no such row"))?;
        Ok(to_string(&Chosen::new(&self.answer.index, &self.reach, row))?)
    }

    /// What `pki-contract init` prints.
    pub fn contract(&self) -> Result<String, String> {
        Ok(Draft::of(self.answer.index.manifests)?.to_string())
    }
}
