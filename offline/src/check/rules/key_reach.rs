//! `key-reach` by every way, in place of the one step that admission follows.

use crate::check::admission::is_binding;
use crate::check::prelude::*;
use crate::reach::Reach;

pub static CHECK: Check = Check { reports: &[], run };

fn run<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>) {
    let Some(findings) = Reach::new(scene.index).findings() else { return };
    for object in scene.index.manifests.objects.iter().filter(|object| is_binding(object)) {
        out.count_as_checked(object);
    }
    for (object, finding) in findings {
        out.add(object, finding);
    }
}
