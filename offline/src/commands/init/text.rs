//! A draft as a settings file. Each `write` gives items of a list, at the left margin.

use std::fmt;

use super::yaml::{Yaml, list, scalar};
use super::{CustodyItem, Draft, Limits, PresetInUse, PublicIssuer, Trust, Undecided};

const OTHERS_SHOWN: usize = 12;

/// A list of the settings, and what `init` says above it.
pub struct Section {
    pub key: &'static str,
    pub about: &'static [&'static str],
    pub items: Yaml,
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut yaml = Yaml::default();
        yaml.section(&[
            "Written by `pki-contract init`. Read it, then run `pki-contract check --settings` with it.",
        ]);
        yaml.section(&["Nothing is denied while this is here. Remove it once `check` is clean."]);
        yaml.line("warnOnly: true");
        yaml.section(&[
            "A write that loses a CA's key, drops a trusted root or narrows a certificate only gets a warning.",
            "Uncomment the next line to refuse it, with or without `warnOnly`.",
            "rules: {ca-lost: deny, trust-dropped: deny, lossy-renewal: deny}",
        ]);
        if self.presets.is_empty() {
            yaml.section(&["No platform or add-on that has a preset is in use."]);
            yaml.line("presets: []");
        }
        for section in self.sections() {
            section.write(&mut yaml);
        }
        self.trust.write_undecided(&mut yaml);
        if self.malformed > 0 {
            let count = self.malformed;
            yaml.section(&[&format!(
                "Malformed Secrets and Certificates were left out ({count}). `check` says why."
            )]);
        }
        f.write_str(&yaml.0)
    }
}

impl Section {
    fn new(key: &'static str, about: &'static [&'static str], write: impl FnOnce(&mut Yaml)) -> Self {
        let mut items = Yaml::default();
        write(&mut items);
        Self { key, about, items }
    }

    pub fn write(&self, yaml: &mut Yaml) {
        yaml.section(self.about);
        yaml.line(&format!("{}:", self.key));
        self.items.0.lines().for_each(|line| yaml.line(&format!("  {line}")));
    }
}

impl Draft {
    /// Those that have an item.
    pub(super) fn sections(&self) -> impl Iterator<Item = Section> {
        let sections = [
            Section::new(
                "presets",
                &["The platforms and add-ons in use, each with an object that shows it."],
                |yaml| {
                    self.presets.iter().for_each(|preset| preset.write(yaml));
                },
            ),
            Section::new(
                "custody",
                &[
                    "Keys under guard. Each may lie only in the Secrets named here, and only its `readers` may get it.",
                    "Without `readers`, its preset's do, or else every ServiceAccount of its namespace.",
                    "`publicKeys` are hashes of public keys. `pki-contract init --update` adds new ones.",
                ],
                |yaml| self.custody.iter().for_each(|item| item.write(yaml)),
            ),
            Section::new(
                "certificates",
                &[
                    "Any namespace may use a ClusterIssuer, so these limit what it gets. Add `dnsNames` to limit other names.",
                ],
                |yaml| self.limits.write(yaml),
            ),
            Section::new(
                "trustedRequesters",
                &["cert-manager's own requests come from Certificates, which are judged already."],
                |yaml| {
                    self.limits.requester.iter().for_each(|user| yaml.line(&format!("- {}", scalar(user))))
                },
            ),
            Section::new(
                "engines",
                &["A public CA signs no CA, and no name that is internal to the cluster."],
                |yaml| {
                    PublicIssuer::write(&self.public_issuers, yaml);
                },
            ),
            Section::new(
                "trusted",
                &["Controllers that their add-on's own install lets get every Secret, and so every key."],
                |yaml| self.trust.write(yaml),
            ),
        ];
        sections.into_iter().filter(|section| !section.items.0.is_empty())
    }
}

impl PresetInUse {
    pub(super) fn write(&self, yaml: &mut Yaml) {
        let line = match self.namespaces.is_empty() {
            true => format!("- {}", self.name),
            false => format!("- {{name: {}, namespaces: {}}}", self.name, list(&self.namespaces)),
        };
        yaml.commented(&line, &self.shown_by);
    }
}

impl CustodyItem {
    fn write(&self, yaml: &mut Yaml) {
        for remark in &self.remarks {
            yaml.commented("", remark);
        }
        yaml.line(&format!("- name: {}", scalar(&self.name)));
        yaml.line(&format!("  namespaces: {}", list([&self.namespace])));
        yaml.line(&format!("  names: {}", list(&self.names)));
        if let Some(readers) = &self.readers {
            yaml.line(if readers.is_empty() { "  readers: []" } else { "  readers:" });
            readers.iter().for_each(|reader| yaml.line(&format!("    - {}", scalar(reader))));
        }
        if let Some(fields) = &self.public_fields {
            yaml.line(&format!("  publicFields: {}", list(fields)));
        }
        if !self.public_keys.is_empty() {
            yaml.line(&format!("  publicKeys: {}", list(&self.public_keys)));
        }
    }
}

/// The globs for every name but these.
fn all_but<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    list(std::iter::once("*".into()).chain(names.into_iter().map(|name| format!("!{name}"))))
}

impl Limits {
    fn write(&self, yaml: &mut Yaml) {
        if self.issuers.is_empty() {
            return;
        }
        let mut limit = |about: &str, scope: &[(&str, String)], allow: &str| {
            yaml.commented("", about);
            yaml.line("- match:");
            yaml.line(&format!("    issuers: {}", list(&self.issuers)));
            scope.iter().for_each(|(field, globs)| yaml.line(&format!("    {field}: {globs}")));
            yaml.line(&format!("  allow: {{{allow}}}"));
        };
        let (about, known) = match self.known_namespaces.is_empty() {
            true => ("", String::new()),
            false => (
                " `api.shop` is one if `shop` is a known namespace.",
                format!(", knownNamespaces: {}", list(&self.known_namespaces)),
            ),
        };
        limit(
            &format!("No name of the API server, or of another namespace's Service.{about}"),
            &[("namespaces", all_but([&self.home]))],
            &format!("serviceNamespaces: [\"{{namespace}}\"]{known}"),
        );
        let let_off = std::iter::once(&self.home).chain(&self.add_on_namespaces);
        limit("No CA, which could sign any name.", &[("namespaces", all_but(let_off))], "isCA: false");
        if !self.add_on_namespaces.is_empty() {
            limit(
                "An add-on may ask for the CA that its preset expects, and for no other.",
                &[("namespaces", list(&self.add_on_namespaces)), ("names", all_but(&self.add_on_secrets))],
                "isCA: false",
            );
        }
    }
}

impl PublicIssuer {
    fn write(issuers: &[Self], yaml: &mut Yaml) {
        if !issuers.is_empty() {
            for line in ["- name: public CAs", "  owner: cert-manager", "  tier: edge", "  secrets:"] {
                yaml.line(line);
            }
        }
        for Self { issuer, namespaces } in issuers {
            let place = if namespaces.is_empty() {
                String::new()
            } else {
                format!(", namespaces: {}", list(namespaces))
            };
            yaml.line(&format!("    - {{role: leaf, match: {{issuers: {}{place}}}}}", list([issuer])));
        }
    }
}

impl Trust {
    fn write(&self, yaml: &mut Yaml) {
        let mut add_on = "";
        for controller in &self.controllers {
            if add_on != controller.add_on {
                add_on = &controller.add_on;
                yaml.commented("", add_on);
            }
            let line = format!("- {}", scalar(controller.subject.as_str()));
            match &controller.narrowing {
                Some(advice) => yaml.commented(&line, &format!("Faces the network. {advice}")),
                None => yaml.line(&line),
            }
        }
    }

    fn write_undecided(&self, yaml: &mut Yaml) {
        if !self.unknown_accounts.is_empty() {
            yaml.section(&[
                "These accounts read every Secret too, but `init` does not know them, so `check` reports them.",
                "Narrow each one's role or, if it is meant, add it to `trusted`.",
            ]);
            self.unknown_accounts.iter().for_each(|account| account.write(yaml));
        }
        if !self.others.is_empty() {
            yaml.section(&[
                "These can get a guarded key, and `check` reports them. Take the way away or, if it is meant,",
                "add the subject to that key's `readers` or to `trusted`.",
            ]);
            self.others.iter().take(OTHERS_SHOWN).for_each(|other| other.write(yaml));
        }
        if self.others.len() > OTHERS_SHOWN {
            yaml.commented(
                "",
                &format!("and {} more; `who-can` lists them", self.others.len() - OTHERS_SHOWN),
            );
        }
        if self.lacks_bindings {
            yaml.section(&[
                "The input has no bindings, so who can get a key is unknown, and nobody is trusted.",
            ]);
        }
    }
}

impl Undecided {
    /// Without its first `#`, the line is an item of `trusted`.
    fn write(&self, yaml: &mut Yaml) {
        let Self { subject, way, through, namesake } = self;
        let hint =
            namesake.as_ref().map(|add_on| format!("; named as in {add_on}, but not in its usual namespace"));
        let (subject, way) = (scalar(subject.as_str()), way.word());
        yaml.commented("", &format!(" - {subject}  # by `{way}`, {through}{}", hint.unwrap_or_default()));
    }
}
