//! A leaf against the trust anchor that its entry names.

use super::{RULE, Reported, Trust, trust};
use crate::check::prelude::*;

pub fn check<'a>(scene: &Scene<'_, 'a>, out: &mut Findings<'a>, reported: &mut Reported<'a>) {
    let index = scene.index;
    for (_, leaf) in index.holders().filter(|(_, holder)| !holder.marks.anchors.is_empty()) {
        let secrets = leaf.marks.anchors.iter().filter_map(|name| index.secret(leaf.namespace(), name));
        let anchors = secrets.flat_map(|secret| &secret.holders).map(|id| index.holder(*id));
        let anchors: Vec<_> = anchors.filter(|anchor| !anchor.certificates.is_empty()).collect();
        let Some((anchor, held)) =
            anchors.first().and_then(|first| Some((first, first.certificates.first()?)))
        else {
            continue;
        };
        let trusted: Vec<_> =
            anchors.iter().flat_map(|anchor| &anchor.certificates).map(|held| held.certificate).collect();
        let Trust::Refused(why) = trust(scene, &index.chains(leaf), &trusted) else { continue };
        if reported.insert(&anchor.object.place) {
            let place = &leaf.object.place;
            let message = format_args!(
                "is the trust anchor of {}, and does not verify its certificate: {why}; publish that certificate's CA",
                place.words()
            );
            let finding = RULE.finding(held.field.clone(), message).about(About::object(place.reference()));
            out.add(anchor.object, finding).related([leaf.object]);
        }
    }
}
