//! The part of a Karmada resource that names an external etcd.

use crate::resource::{Nullable, Str, views};
use crate::rules::prelude::*;

pub const EXTERNAL: &str = "spec.components.etcd.external";

views! {
    struct Karmada<'a> { components: Nullable<Components<'a>> }
    struct Components<'a> { etcd: Nullable<Etcd<'a>> }
    struct Etcd<'a> { external: Option<External<'a>> }
    pub struct External<'a> {
        pub ca_data: Str<'a>,
        pub cert_data: Str<'a>,
        pub key_data: Str<'a>,
        pub secret_ref: Nullable<SecretRef<'a>>,
    }
    pub struct SecretRef<'a> { pub name: Str<'a> }
}

pub const fn check(run: fn(&Case, &mut Findings) -> Result<(), Fault>) -> Check {
    Check::of(&[Kind::Karmada], run).needing(Needs::Listed(Kind::Karmada))
}

pub fn external_etcd<'a>(case: &Case<'a>) -> Result<Option<External<'a>>, Fault> {
    Ok(case.resource.read::<Karmada>("spec")?.components.0.etcd.0.external)
}
