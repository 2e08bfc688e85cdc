//! One file's bytes to its documents.

use std::sync::Arc;

use rayon::prelude::*;

use super::reader::{self, InputFile, Parsed};
use super::yaml::{self, AliasBudget};
use super::{Manifests, PassedOver, Reason, SyntaxError, Unreadable, classify, json, text};

pub const EMPTY: &str = "is empty; did the command that wrote it fail?";
const NOT_TEXT: &str = "is not text; give YAML or JSON, saved as UTF-8";

impl Manifests {
    /// Adds a file of YAML or JSON that the user named. A broken document is noted, and the others are
    /// still read. A file with no object is noted too: it is what a failed `helm template` leaves.
    pub fn read(&mut self, file: &str, bytes: Vec<u8>) {
        let errors_before = self.unreadable.len();
        let passed_over_before = self.passed_over.len();
        if self.decode(file, bytes).is_some_and(|text| self.read_documents(file, &text))
            || self.allow_empty
            || self.unreadable.len() > errors_before
        {
            return;
        }
        let problem = if self.passed_over.len() > passed_over_before {
            "holds no Kubernetes object; if it is kubectl's table, add `-o yaml`"
        } else {
            EMPTY
        };
        self.passed_over.truncate(passed_over_before);
        self.unreadable.push(Unreadable { file: file.into(), line: 0, problem: problem.into() });
    }

    /// Adds a file that was found in a folder, and so need not hold an object.
    pub fn read_found(&mut self, file: &str, bytes: Vec<u8>) {
        let Some(text) = self.decode(file, bytes) else { return };
        if !classify::mentions_a_type(&text) {
            return self.pass_over(file, Reason::NotAnObject);
        }
        let (errors_before, passed_over_before) = (self.unreadable.len(), self.passed_over.len());
        if !self.read_documents(file, &text) && self.passed_over.len() > passed_over_before {
            // A file of other data counts once, however many items it has.
            self.passed_over.truncate(passed_over_before);
            self.pass_over(file, Reason::NotAnObject);
        }
        if self.unreadable.len() > errors_before {
            let lines: Vec<_> = text.lines().collect();
            let is_template = |error: &mut Unreadable| classify::has_action_near(&lines, error.line);
            if self.unreadable.extract_if(errors_before.., is_template).count() > 0 {
                self.pass_over(file, Reason::Template);
            }
        }
    }

    /// Counts a whole file or folder as not read.
    pub fn pass_over(&mut self, file: &str, reason: Reason) {
        self.passed_over.push(PassedOver { reason, file: file.into(), line: 0 });
    }

    fn decode(&mut self, file: &str, bytes: Vec<u8>) -> Option<String> {
        let text = text::decode(&bytes);
        if text.is_none() {
            self.unreadable.push(Unreadable { file: file.into(), line: 1, problem: NOT_TEXT.into() });
        }
        text
    }

    /// Says whether the file has anything of Kubernetes.
    fn read_documents(&mut self, file: &str, text: &str) -> bool {
        let (file, namespace) = (Arc::from(file), self.namespace.clone());
        let input = InputFile { file: &file, namespace: &namespace };
        let parts = text::split(text);
        let within_own_budget = |part: &text::Part| {
            let mut budget = AliasBudget::of(part.text);
            let found = reader::read(input, part, &mut budget);
            (!budget.is_exceeded).then_some(found)
        };
        let results: Vec<Option<Parsed>> = parts.par_iter().map(within_own_budget).collect();

        let mut is_kubernetes = false;
        for (part, found) in parts.iter().zip(results) {
            // The reserve is spent in the order of the input, so that the result does not depend on threads.
            let found = found.unwrap_or_else(|| {
                let mut budget = AliasBudget::with_reserve(part.text, self.reserve_spent);
                let found = reader::read(input, part, &mut budget);
                self.reserve_spent = budget.reserve_spent();
                found
            });
            is_kubernetes |= found.is_kubernetes;
            self.add(found);
        }
        is_kubernetes
    }
}

/// A file of YAML or JSON with one document, such as settings, as JSON. An empty one gives `{}`.
pub fn single_document(bytes: &[u8]) -> Result<String, String> {
    let text = text::decode(bytes).ok_or(NOT_TEXT)?;
    let json = match serde_json::from_str::<serde::de::IgnoredAny>(&text) {
        Ok(_) => text,
        Err(_) => yaml::to_json(&text, &mut AliasBudget::with_reserve(&text, 0))
            .map_err(|SyntaxError { line, problem }| format!("line {line}: {problem}"))?,
    };
    let mut documents =
        json::values(&json).0.into_iter().map(|value| value.get()).filter(|json| *json != "null");
    match (documents.next(), documents.next()) {
        (first, None) => Ok(first.unwrap_or("{}").into()),
        _ => Err("has several documents; put all settings in one".into()),
    }
}
