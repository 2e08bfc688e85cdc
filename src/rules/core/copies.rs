//! How a Secret asks to be copied, and how a controller marks its copies.

use crate::contract::schema::{CopyMark, OptIn, Text};
use crate::rules::prelude::*;

pub fn marks<'c, 'a>(case: &'c Case<'a>) -> impl Iterator<Item = &'a CopyMark> + 'c {
    case.contract.all(case.namespace(), |terms| &terms.copies).filter(|mark| case.fits(&mark.scope))
}

pub fn opt_ins<'c, 'a>(case: &'c Case<'a>) -> impl Iterator<Item = &'a OptIn> + 'c {
    case.contract.opt_ins(case.namespace()).filter(|opt_in| {
        let value = case.target().annotations.get(&opt_in.annotation);
        value.is_some_and(|value| opt_in.values.as_ref().is_none_or(|values| is_one_of(value, values)))
    })
}

pub fn is_one_of(value: &str, values: &[Text]) -> bool {
    values.iter().any(|known| known.eq_ignore_ascii_case(value.trim()))
}

/// The value of an annotation that the settings may name.
pub fn annotation<'a>(case: &Case<'a>, key: &Option<Text>) -> Option<&'a str> {
    case.target().annotations.get(key.as_ref()?)
}

/// Where a Secret, or a Certificate on its behalf, opts in.
pub fn opt_in_field(case: &Case, opt_in: &OptIn) -> FieldPath {
    match case.resource.kind {
        Kind::Certificate => FieldPath::new("spec.secretTemplate.annotations").key(&opt_in.annotation),
        _ => FieldPath::annotation(&opt_in.annotation),
    }
}

/// It has a new or changed copy mark or opt-in. Dropping one is always let through, and a timestamp
/// such as `replicated-at` changes with every renewal, so only what gives a copy its reach counts.
pub fn gains_consent(old: &Case, new: &Case) -> bool {
    let is_same = |key| annotation(old, key) == annotation(new, key);
    let had_mark = |mark| marks(old).any(|had| had == mark);
    let had_opt_in = |opt_in| opt_ins(old).any(|had| had == opt_in);
    !(marks(new).all(|mark| had_mark(mark) && is_same(&mark.source))
        && opt_ins(new)
            .all(|opt_in| had_opt_in(opt_in) && is_same(&opt_in.namespaces) && is_same(&opt_in.selector)))
}
