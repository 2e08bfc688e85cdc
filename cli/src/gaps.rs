//! What an answer about the whole input may lack.

use pki_contract_offline::index::Index;

use crate::console::Console;
use crate::output::location;

/// Says what the answer may lack. A malformed object makes the exit status 2.
pub fn report_gaps(console: &mut Console, index: &Index) {
    for place in index.malformed.iter().map(|object| &object.place) {
        let (location, kind) = (location(&place.file, place.line), &place.kind);
        console
            .error(format_args!("{location}: has a malformed {kind}, which is not listed; `check` says why"));
    }
    let mut unopened =
        index.holders().filter_map(|(_, holder)| Some((&holder.object.place, holder.unopened.first()?)));
    if let Some((place, (field, what))) = unopened.next() {
        let (kind, name, more) = (&place.kind, place.full_name(), unopened.count());
        let more = if more > 0 { format!(", and so do {more} more objects") } else { String::new() };
        console.note(format_args!(
            "{kind} {name} holds something that was not searched ({field}: {what}){more}"
        ));
    }
}
