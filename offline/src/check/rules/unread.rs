//! `unchecked` for an object that the joins need, and that is not what its kind says.

use pki_contract::internals::rules::core::unchecked;

use crate::check::prelude::*;

pub static CHECK: Check = Check { declares: &[], run };

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    for (object, fault) in &scene.index.issuers.faults {
        out.add(object, unchecked::RULE.finding(fault.field.clone(), fault.problem));
    }
}
