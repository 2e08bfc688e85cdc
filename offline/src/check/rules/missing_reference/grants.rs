//! A listener's Secret in another namespace, which only a ReferenceGrant there can open to it.

use std::collections::HashMap;

use super::RULE;
use crate::check::prelude::*;
use crate::index::consumers::GATEWAY_API;

pub fn check<'a>(index: &Index<'a>, out: &mut Findings<'a>) {
    // By the grant's own namespace and the one that it grants to. An unknown one is empty.
    let mut grants = HashMap::<_, Vec<_>>::new();
    for grant in &index.consumers.grants {
        let home = if index.knows_namespace(grant.object) { &*grant.object.place.namespace } else { "" };
        for grantee in grant.grantees() {
            grants.entry((home, grantee)).or_default().push(grant);
        }
    }
    for server in index.consumers.servers.iter().filter(|server| index.knows_namespace(server.object)) {
        let (user, own) = (server.object, &*server.object.place.namespace);
        for named in server.secrets.iter().filter(|named| named.namespace != own) {
            let (there, name) = (&*named.namespace, &named.name);
            let of = |place| grants.get(&place).into_iter().flatten();
            let fitting = || [(there, own), (there, ""), ("", own), ("", "")].into_iter().flat_map(of);
            if fitting().any(|grant| grant.allows(user, name)) {
                continue;
            }
            // One for another Secret or kind, or one on the wrong side.
            let near = of((there, own)).chain(of((own, own))).chain(of((own, there))).next();
            if near.is_none() && !index.manifests.has_all(GATEWAY_API, "ReferenceGrant") {
                continue;
            }
            let (kind, near) = (&user.place.kind, near.map(|grant| grant.object));
            let not_even =
                near.map(|near| format!(", not even {}", near.place.full_name())).unwrap_or_default();
            let message = format_args!(
                "no ReferenceGrant lets it use Secret {there}/{name}{not_even}; create one in {there}, from \
                 the kind {kind} in {own} to that Secret"
            );
            let finding =
                RULE.finding(named.field.clone(), message).about(About::name(format_args!("{there}/{name}")));
            out.add(user, finding)
                .related(near)
                .related(index.secret(there, name).and_then(|secret| secret.object));
        }
    }
}
