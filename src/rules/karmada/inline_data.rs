//! `inline-key` for a Karmada resource: its etcd client key belongs in a Secret.

use super::spec::{self, EXTERNAL};
use crate::material::scan::scan_one;
use crate::resource::QuotedName;
use crate::rules::core::{inline_key, keys};
use crate::rules::prelude::*;

pub static EXTENSION: Extension = Extension { reports: &[&inline_key::RULE], check: spec::check(check) };

fn check(case: &Case, out: &mut Findings) -> Result<(), Fault> {
    let Some(etcd) = spec::external_etcd(case)? else { return Ok(()) };
    for (name, value) in
        [("caData", &etcd.ca_data), ("certData", &etcd.cert_data), ("keyData", &etcd.key_data)]
    {
        let found = scan_one(value.as_bytes(), case.resource.budget).keys;
        if !found.is_empty() {
            let secret = QuotedName(&etcd_secret_name(&case.resource.meta.name)).to_string();
            let message = format_args!(
                "holds a private key that all readers of this resource can see; put it in the Secret {secret}, and name that in secretRef"
            );
            keys::report_each(
                &inline_key::RULE,
                case,
                &FieldPath::new(EXTERNAL).then(name),
                &found,
                &message,
                out,
            );
        }
    }
    Ok(())
}

/// The only name that the operator accepts in `secretRef`.
fn etcd_secret_name(instance: &str) -> String {
    format!("{instance}{}-etcd-cert", if instance.contains("karmada") { "" } else { "-karmada" })
}
