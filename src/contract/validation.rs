//! What the schema's types cannot refuse by themselves. Each error starts with the path of its field.

use super::presets::{self, PRESETS};
use super::schema::{Action, Allow, Engine, Entry, Match, Role, Rule, Settings};
use super::{LABEL_PREFIX, glob};
use crate::resource::lineage;

type Checked = Result<(), String>;

/// The key usages of cert-manager's API.
const USAGES: &str = "signing, digital signature, content commitment, key encipherment, key agreement, \
    data encipherment, cert sign, crl sign, encipher only, decipher only, any, server auth, client auth, \
    code signing, email protection, s/mime, ipsec end system, ipsec tunnel, ipsec user, timestamping, \
    ocsp signing, microsoft sgc, netscape sgc";

fn require(holds: bool, complaint: impl std::fmt::Display) -> Checked {
    if holds { Ok(()) } else { Err(complaint.to_string()) }
}

fn each<T>(path: &str, items: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    items
        .iter()
        .enumerate()
        .try_for_each(|(n, item)| check(item).map_err(|error| format!("{path}[{n}]{error}")))
}

fn under(path: &str, checked: Checked) -> Checked {
    checked.map_err(|error| format!("{path}{error}"))
}

pub fn check(settings: &Settings) -> Checked {
    each("presets", settings.presets.as_deref().unwrap_or_default(), |choice| {
        if presets::find(&choice.0.name).is_none() {
            let names: Vec<_> = PRESETS.iter().map(|(name, _)| *name).collect();
            return Err(format!(
                ": unknown preset `{}`, expected one of {}",
                choice.0.name,
                names.join(", ")
            ));
        }
        each(".overrides", &choice.0.overrides, |change| under(".match", any_match(&change.scope)))
    })?;
    for (rule, action) in settings.rules.0.iter() {
        require(
            *action != Action::Quarantine || matches!(rule, Rule::ExposedKey | Rule::StaleExposure),
            format_args!(
                "rules.{rule}: quarantine is only for exposed-key and stale-exposure; use deny, warn or off"
            ),
        )?;
    }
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
                !key.starts_with(LABEL_PREFIX) && ![lineage::TENANT_RESOURCE, lineage::MANAGED].contains(&&**key),
                format_args!(".labels: {key} may not be stamped; it belongs to this policy or to Cozystack's lineage webhook"),
            )?;
            under(".labels", label_key(key).and(label_value(value)))
        })
    })?;
    each("tenantRoles", &settings.tenant_roles, narrow_match)?;
    each("caSources", &settings.ca_sources, |source| under(".match", narrow_match(&source.scope)))?;
    each("copies", &settings.copies, |mark| {
        require(mark.source.is_some() || !mark.first_source_wins, ".firstSourceWins: needs `source`")?;
        under(".match", narrow_match(&mark.scope))
    })
}

fn engine(engine: &Engine) -> Checked {
    require(!engine.name.is_empty(), ".name: must not be empty")?;
    under(".owner", engine.owner.as_deref().map_or(Ok(()), label_value))?;
    under(".match", any_match(&engine.scope))?;
    each(".configMaps", &engine.config_maps, narrow_match)?;
    each(".secrets", &engine.secrets, |item| entry(engine, item))
}

fn entry(engine: &Engine, entry: &Entry) -> Checked {
    under(".match", narrow_match(&entry.scope))?;
    let stars = |text: &str| text.matches('*').count();
    let names = if entry.scope.names.is_given() { &entry.scope.names } else { &engine.scope.names };
    let matched = names.0.iter().filter(|glob| !glob.starts_with('!')).map(|glob| stars(glob)).min();
    let mut signers = entry.signed_by.as_deref().unwrap_or_default().iter().chain(&entry.signer_config_map);
    require(
        signers.all(|signer| stars(signer) <= matched.unwrap_or(0)),
        ".signedBy: each `*` needs a `*` in every glob of match.names to stand for",
    )?;
    require(
        entry.exposable_kubeconfigs.is_none() || entry.role != Role::TrustAnchor,
        ".exposableKubeconfigs: a trust anchor holds no key",
    )
}

fn allow(allow: &Allow) -> Checked {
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

fn narrow_match(scope: &Match) -> Checked {
    require(
        !scope.is_empty(),
        ": an empty match would fit every object; write names: [\"*\"] if that is meant",
    )?;
    any_match(scope)
}

fn any_match(scope: &Match) -> Checked {
    each(".roles", &scope.roles.0, |role| {
        require(
            Role::ALL.iter().any(|known| glob::fits(role.trim_start_matches('!'), known.word())),
            format_args!(": unknown role `{role}`, expected one of ca, leaf, trust-anchor, credentials"),
        )
    })?;
    require(
        scope.data_keys.as_ref().is_none_or(|keys| !keys.is_empty()),
        ".dataKeys: must not be an empty list",
    )?;
    scope.labels.0.iter().try_for_each(|(key, value)| {
        require(
            !key.starts_with(LABEL_PREFIX),
            format_args!(".labels: {key} is this policy's own output, on which no verdict may rest; match on roles instead"),
        )?;
        under(".labels", label_key(key).and(label_value(&value.trim_start_matches('!').replace('*', "x"))))
    })
}

fn is_label_word(word: &str) -> bool {
    let inner = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let outer = |c: char| c.is_ascii_alphanumeric();
    word.len() <= 63 && word.starts_with(outer) && word.ends_with(outer) && word.chars().all(inner)
}

fn label_key(key: &str) -> Checked {
    let valid = match key.split_once('/') {
        Some((prefix, name)) => crate::resource::is_subdomain(prefix) && is_label_word(name),
        None => is_label_word(key),
    };
    require(valid, format_args!(": Kubernetes would refuse the label key `{key}`"))
}

fn label_value(value: &str) -> Checked {
    require(
        value.is_empty() || is_label_word(value),
        format_args!(
            ": Kubernetes would refuse the label value `{value}`; use at most 63 letters, digits, `-`, `_` and `.`"
        ),
    )
}
