//! One map to an `Object`.

use pki_contract::internals::resource::Kind;

use super::Reader;
use crate::input::json::Map;
use crate::input::object::Lines;
use crate::input::{Object, Place, Reason, identity, kinds, origin, placeholder, sops};

impl Reader<'_> {
    pub(super) fn object(
        &mut self,
        json: &str,
        map: &Map,
        api_version: Option<&str>,
        kind: &str,
        namespace: Option<String>,
    ) -> Option<Object> {
        let group = identity::group_of(api_version.unwrap_or_default());
        let row = Kind::find(group, kind);
        if row.is_none() {
            if let Some(problem) = identity::kind_problem(api_version, kind) {
                self.unreadable(problem);
                return None;
            }
            if api_version.is_none() {
                self.pass_over(Reason::NotAnObject);
                return None;
            }
        }
        self.parsed.is_kubernetes = true;

        let meta = map.map("metadata");
        let namespace = meta.text("namespace").or(namespace).map(identity::namespace);
        let names_namespace = namespace.is_some();
        let namespace = match kinds::is_namespaced(group, kind) {
            Some(true) => namespace.unwrap_or_else(|| self.input.namespace.into()),
            Some(false) => String::new(),
            None => namespace.unwrap_or_default(),
        };
        let name = match (meta.text("name"), meta.text("generateName")) {
            (Some(name), _) => identity::name(group, name),
            (None, Some(prefix)) => identity::name_prefix(group, prefix),
            (None, None) => String::new(),
        };
        let is_sops = sops::is_sops(map);
        if is_sops {
            self.pass_over(Reason::Sops);
        }
        let mut text = if is_sops { sops::without_ciphertext(json) } else { json.into() };
        let mut placeholders = Vec::new();
        if !self.is_in_request
            && let Some(taken) = placeholder::take_out(&text, kind)
        {
            (placeholders, text) = taken;
            if row.is_some() {
                self.pass_over(Reason::Placeholder);
            }
        }
        Some(Object {
            place: Place {
                kind: kind.into(),
                namespace,
                name,
                file: self.input.file.clone(),
                line: self.line,
            },
            api_version: api_version.unwrap_or_default().into(),
            kind: row,
            json: text,
            placeholders,
            origin: origin::of_object(&meta),
            names_namespace,
            encrypted_keys: if is_sops { sops::encrypted_keys(map) } else { Vec::new() },
            lines: Lines::From(self.lines.of(json)),
            old: None,
            user: String::new(),
        })
    }
}
