//! Who renews a certificate, and when cert-manager will.

use std::fmt;

use pki_contract::internals::contract::schema::{Day, Duration};
use pki_contract::internals::resource::certificate::CertificateSpec;
use pki_contract::internals::resource::{Kind, Nullable, Resource, Str, views};

use super::{Holder, Index, Upstream};
use crate::Object;

pub const DAY: i64 = 24 * 3600;
const USUAL_LIFE: i64 = 90 * DAY;
const TERMS: [&str; 4] =
    ["spec.duration", "spec.renewBefore", "spec.renewBeforePercentage", "spec.renewal.policy"];
/// Owners that only unpack what someone has put into a repository.
const UNPACKERS: [&str; 2] = ["SealedSecret/", "SopsSecret/"];

#[derive(Clone, Debug, PartialEq)]
pub enum Renewer<'h> {
    CertManager,
    /// An operator or an add-on that the settings or a preset name.
    Controller(&'h str),
    /// `Kind/name`. Most controllers renew the Secrets that they own.
    Owner(&'h str),
    /// It is a copy, and changes when its source does.
    Source,
    /// Its Certificate is gone, or has renewal turned off.
    Nobody,
    Unknown,
}

impl Renewer<'_> {
    pub fn renews(&self) -> bool {
        match self {
            Self::Owner(owner) => !UNPACKERS.iter().any(|kind| owner.starts_with(kind)),
            other => !matches!(other, Self::Nobody | Self::Unknown),
        }
    }
}

/// The word in `inventory`. Empty if unknown.
impl fmt::Display for Renewer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::CertManager => "cert-manager",
            Self::Controller(name) | Self::Owner(name) => name,
            Self::Source => "its-source",
            Self::Nobody => "nobody",
            Self::Unknown => "",
        })
    }
}

impl Index<'_> {
    /// Who renews what the object holds, as far as the input tells.
    pub fn renewer<'h>(&self, holder: &'h Holder) -> Renewer<'h> {
        let (marks, issuances) = (&holder.marks, self.issuances_of_holder(holder));
        if let Some(issuance) = issuances.iter().min_by_key(|issuance| issuance.renewal.is_disabled) {
            issuance.renewal.renewer()
        } else if marks.is_copy {
            Renewer::Source
        } else if marks.is_cert_managers {
            // cert-manager leaves the Secret behind when its Certificate is deleted.
            let lists_certificates =
                self.manifests.has_kind(Kind::Certificate.group(), Kind::Certificate.name());
            if lists_certificates || self.has_all(Kind::Certificate) {
                Renewer::Nobody
            } else {
                Renewer::CertManager
            }
        } else if let Some(name) = &marks.renewer {
            Renewer::Controller(name)
        } else if marks.is_an_operators && !marks.owner.is_empty() {
            Renewer::Controller(&marks.owner)
        } else if let Some(owner) = &marks.owner_reference {
            Renewer::Owner(owner)
        } else if matches!(marks.upstream, Some(Upstream::Injection(_))) {
            Renewer::CertManager
        } else {
            Renewer::Unknown
        }
    }
}

views! {
    struct Spec<'a> { renewal: Nullable<Policy<'a>> }
    struct Policy<'a> { policy: Str<'a> }
    struct Status<'a> { renewal_time: Str<'a> }
}

/// What a Certificate says of its renewal. Times are in seconds.
#[derive(Default)]
pub struct Renewal {
    pub is_disabled: bool,
    /// Since cert-manager 1.18 the default is a new key each time.
    pub keeps_key: bool,
    /// A term is a placeholder, so nothing can be forecast.
    is_unknown: bool,
    life: Option<i64>,
    before: Option<i64>,
    percentage: i64,
    /// cert-manager's own figure, which also knows of renewal windows and of an ACME server's advice.
    stated: Option<i64>,
}

impl Renewal {
    pub(super) fn of(object: &Object, resource: &Resource, spec: &CertificateSpec) -> Self {
        let seconds = |text: &Option<Str>| Duration::parse(text.as_ref()?).map(Duration::seconds);
        let is_unknown = |field: &'static str| object.placeholders.contains(&field.into());
        let status = resource.read::<Nullable<Status>>("status").unwrap_or_default();
        Self {
            is_disabled: &*resource.read::<Spec>("spec").unwrap_or_default().renewal.policy == "Disabled",
            keeps_key: &*spec.private_key.rotation_policy == "Never",
            is_unknown: TERMS.into_iter().any(is_unknown),
            life: seconds(&spec.duration),
            before: seconds(&spec.renew_before),
            percentage: *spec.renew_before_percentage,
            stated: unix_time(&status.renewal_time),
        }
    }

    pub fn renewer(&self) -> Renewer<'static> {
        if self.is_disabled { Renewer::Nobody } else { Renewer::CertManager }
    }

    /// When cert-manager renews a certificate with these dates. It goes by the life that the issuer gave,
    /// not by the one that was asked for.
    pub fn time(&self, not_before: i64, not_after: i64) -> Option<i64> {
        let life = not_after - not_before;
        let before = match (self.before, self.percentage) {
            (Some(before), _) if (1..life).contains(&before) => before,
            (_, percentage @ 1..100) => life * percentage / 100,
            _ => life / 3,
        };
        let stated = self.stated.filter(|time| (not_before..=not_after).contains(time));
        (!self.is_disabled && !self.is_unknown).then(|| stated.unwrap_or(not_after - before))
    }

    /// How long after it is issued the certificate is renewed.
    pub fn interval(&self) -> Option<i64> {
        self.time(0, self.life.unwrap_or(USUAL_LIFE))
    }
}

/// Kubernetes writes every time as `2026-01-02T03:04:05Z`.
pub(super) fn unix_time(text: &str) -> Option<i64> {
    let (day, time) = text.strip_suffix('Z')?.split_once('T').filter(|(_, time)| time.len() == 8)?;
    let seconds = time.split(':').try_fold(0, |sum, part| Some(sum * 60 + part.parse::<i64>().ok()?))?;
    Some(Day::parse(day)?.start + seconds)
}
