//! `unchecked` for a `custody` item that no Secret can fit, and that so guards nothing.

use pki_contract::internals::rules::core::unchecked;

use crate::check::prelude::*;
use crate::input::Place;

pub static CHECK: Check = Check { reports: &[&unchecked::RULE], run };

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    for (field, problem) in scene.index.contract.idle_custody_globs() {
        let (kind, name, file) = ("Settings".into(), "custody".into(), "(settings)".into());
        let place = Place { kind, namespace: String::new(), name, file, line: 0 };
        out.add_to_file(place, unchecked::RULE.finding(field, problem));
    }
}
