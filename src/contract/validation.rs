//! What the schema's types cannot refuse by themselves. Each error starts with the path of its field.

use super::presets::{self, PRESETS};
use super::schema::{Allow, Choice, Custody, Engine, Entry, EntryRole, Match, Preset, Settings, Text};
use super::{LABEL_PREFIX, glob};
use crate::material::Pin;
use crate::resource::Material;
use crate::resource::names::{is_label_value, is_qualified_name};

pub type Validated = Result<(), String>;

/// The key usages of cert-manager's API.
pub const USAGES: &str = "signing, digital signature, content commitment, key encipherment, key agreement, \
    data encipherment, cert sign, crl sign, encipher only, decipher only, any, server auth, client auth, \
    code signing, email protection, s/mime, ipsec end system, ipsec tunnel, ipsec user, timestamping, \
    ocsp signing, microsoft sgc, netscape sgc";

const SUBJECT_KINDS: [&str; 3] = ["User/", "Group/", "ServiceAccount/"];

pub fn require(holds: bool, complaint: impl std::fmt::Display) -> Validated {
    if holds { Ok(()) } else { Err(complaint.to_string()) }
}

pub fn each<T>(path: &str, items: &[T], check: impl Fn(&T) -> Validated) -> Validated {
    items
        .iter()
        .enumerate()
        .try_for_each(|(n, item)| check(item).map_err(|error| format!("{path}[{n}]{error}")))
}

fn under(path: &str, result: Validated) -> Validated {
    result.map_err(|error| format!("{path}{error}"))
}

/// The terms of each chosen preset.
pub fn find_presets(chosen: &[Choice]) -> Result<Vec<&'static Settings>, String> {
    let mut found = Vec::with_capacity(chosen.len());
    for (n, Choice(Preset { name, .. })) in chosen.iter().enumerate() {
        found.push(presets::find(name).ok_or_else(|| {
            let names: Vec<_> = PRESETS.iter().map(|(name, _)| *name).collect();
            format!("presets[{n}]: unknown preset `{name}`, expected one of {}", names.join(", "))
        })?);
    }
    Ok(found)
}

pub fn check(settings: &Settings) -> Validated {
    each("presets", settings.presets.as_deref().unwrap_or_default(), |choice| {
        each(".overrides", &choice.0.overrides, |change| under(".match", any_match(&change.scope)))
    })?;
    each("exceptions", &settings.exceptions, |exception| {
        require(!exception.rules.is_empty(), ".rules: name at least one rule")?;
        require(!exception.reason.trim().is_empty(), ".reason: say why the exception exists")
    })?;
    each("exposed", &settings.exposed, |item| {
        require(item.exposed.is_none(), ".exposed: an item of `exposed` cannot depend on being exposed")?;
        narrow_match(item)
    })?;
    each("engines", &settings.engines, engine)?;
    each("certificates", &settings.certificates, |limit| {
        under(".match", any_match(&limit.scope))?;
        under(".allow", allow(&limit.allow))
    })?;
    each("stamps", &settings.stamps, |stamp| {
        under(".match", narrow_match(&stamp.scope))?;
        require(!stamp.labels.0.is_empty(), ".labels: give at least one label")?;
        stamp.labels.0.iter().try_for_each(|(key, value)| {
            require(
                !key.starts_with(LABEL_PREFIX),
                format_args!(".labels: {key} may not be stamped; it belongs to this policy"),
            )?;
            under(".labels", label_key(key).and(label_value(value)))
        })
    })?;
    each("custody", &settings.custody, custody)?;
    each("trusted", &settings.trusted, subject)?;
    each("deputies", &settings.deputies, |deputy| {
        require(!deputy.resources.is_empty(), ".resources: name at least one")?;
        each(".resources", &deputy.resources, |resource| {
            let is_letter = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
            let is_valid = !resource.is_empty() && resource.bytes().all(is_letter);
            require(is_valid, ": write PLURAL.GROUP, such as tasks.example.org")
        })
    })?;
    each("trustedRequesters", &settings.trusted_requesters, |user| {
        require(
            !user.is_empty() && !SUBJECT_KINDS.iter().any(|kind| user.starts_with(kind)),
            ": give a user name, such as system:serviceaccount:NAMESPACE:NAME",
        )
    })?;
    each("renewers", &settings.renewers, |renewer| {
        require(!renewer.name.is_empty(), ".name: must not be empty")?;
        under(".match", narrow_match(&renewer.scope))
    })?;
    for (key, value) in settings.opt_out_labels.0.iter() {
        under("optOutLabels", label_key(key).and(label_value(value)))?;
    }
    each("tenantRoles", &settings.tenant_roles, narrow_match)?;
    each("caSources", &settings.ca_sources, |source| under(".match", narrow_match(&source.scope)))?;
    each("copies", &settings.copies, |mark| {
        require(mark.source.is_some() || !mark.first_source_wins, ".firstSourceWins: needs `source`")?;
        under(".match", narrow_match(&mark.scope))
    })
}

fn custody(item: &Custody) -> Validated {
    require(!item.name.is_empty(), ".name: must not be empty")?;
    each(".readers", item.readers.as_deref().unwrap_or_default(), subject)?;
    each(".publicKeys", &item.public_keys, |pin| {
        require(
            Pin::is_valid(pin),
            ": not a public key's pin; write sha256: and 44 characters of base64, as `pki-contract init` does",
        )
    })
}

fn subject(glob: &Text) -> Validated {
    let glob = glob.trim_start_matches('!');
    let is_valid = match glob.strip_prefix("ServiceAccount/") {
        Some(account) => {
            // By bytes, which for a text this short takes a third of the instructions.
            let mut parts = account.as_bytes().split(|byte| *byte == b'/');
            match [parts.next(), parts.next(), parts.next()] {
                [Some(namespace), Some(name), None] => !namespace.is_empty() && !name.is_empty(),
                [Some(both), None, _] => both.contains(&b'*'),
                _ => false,
            }
        }
        None => {
            glob.strip_prefix("User/").or(glob.strip_prefix("Group/")).is_some_and(|name| !name.is_empty())
        }
    };
    require(is_valid, ": not a subject; write User/NAME, Group/NAME or ServiceAccount/NAMESPACE/NAME")
}

fn engine(engine: &Engine) -> Validated {
    require(!engine.name.is_empty(), ".name: must not be empty")?;
    under(".owner", engine.owner.as_deref().map_or(Ok(()), label_value))?;
    under(".match", any_match(&engine.scope))?;
    each(".configMaps", &engine.config_maps, narrow_match)?;
    each(".secrets", &engine.secrets, |item| entry(engine, item))
}

fn entry(engine: &Engine, entry: &Entry) -> Validated {
    under(".match", narrow_match(&entry.scope))?;
    let stars = |text: &str| text.matches('*').count();
    let names = if entry.scope.names.is_given() { &entry.scope.names } else { &engine.scope.names };
    let matched = names.0.iter().filter(|glob| !glob.starts_with('!')).map(|glob| stars(glob)).min();
    for (term, templates) in [
        ("signedBy", entry.signed_by.as_deref().unwrap_or_default()),
        ("signerConfigMap", entry.signer_config_map.as_slice()),
        ("anchor", entry.anchor.as_deref().unwrap_or_default()),
    ] {
        require(
            templates.iter().all(|template| stars(template) <= matched.unwrap_or(0)),
            format_args!(".{term}: each `*` needs a `*` in every glob of match.names to stand for"),
        )?;
    }
    require(
        entry.exposable_kubeconfigs.is_none() || entry.role != EntryRole::TrustAnchor,
        ".exposableKubeconfigs: a trust anchor holds no key",
    )
}

fn allow(allow: &Allow) -> Validated {
    each(".usages", allow.usages.as_deref().unwrap_or_default(), |usage| {
        require(
            USAGES.split(", ").any(|known| glob::fits(usage.trim_start_matches('!'), known)),
            format_args!(": unknown usage `{usage}`, expected one of {USAGES}"),
        )
    })?;
    each(".keys", allow.keys.as_deref().unwrap_or_default(), |key| {
        require(
            key.min_size.zip(key.max_size).is_none_or(|(min, max)| min <= max),
            ".minSize: is above maxSize",
        )
    })?;
    let durations = allow.min_duration.zip(allow.max_duration);
    require(durations.is_none_or(|(min, max)| min <= max), ".minDuration: is above maxDuration")
}

fn narrow_match(scope: &Match) -> Validated {
    require(
        !scope.is_empty(),
        ": an empty match would fit every object; write names: [\"*\"] if that is meant",
    )?;
    any_match(scope)
}

fn any_match(scope: &Match) -> Validated {
    each(".roles", &scope.roles.0, |role| {
        require(
            EntryRole::ALL.iter().any(|known| glob::fits(role.trim_start_matches('!'), known.word())),
            format_args!(": unknown role `{role}`, expected one of ca, leaf, trust-anchor, credentials"),
        )
    })?;
    each(".material", &scope.material.0, |material| {
        require(
            Material::ALL.iter().any(|known| glob::fits(material.trim_start_matches('!'), known.word())),
            format_args!(
                ": unknown material `{material}`, expected one of ca-key, private-key, certificates"
            ),
        )
    })?;
    require(
        scope.data_keys.as_ref().is_none_or(|keys| !keys.is_empty()),
        ".dataKeys: must not be an empty list",
    )?;
    scope.labels.0.iter().try_for_each(|(key, value)| {
        require(
            !key.starts_with(LABEL_PREFIX),
            format_args!(".labels: {key} is this policy's own output, on which no verdict may rest; match on roles or material instead"),
        )?;
        under(".labels", label_key(key).and(label_value(&value.trim_start_matches('!').replace('*', "x"))))
    })
}

fn label_key(key: &str) -> Validated {
    require(is_qualified_name(key), format_args!(": Kubernetes would refuse the label key `{key}`"))
}

fn label_value(value: &str) -> Validated {
    require(
        is_label_value(value),
        format_args!(
            ": Kubernetes would refuse the label value `{value}`; use at most 63 letters, digits, `-`, `_` and `.`"
        ),
    )
}
