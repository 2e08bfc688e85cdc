//! Roles, bindings and their subjects.

mod binding;
mod role;
mod subject;

pub use binding::Binding;
pub use role::{PolicyRule, Role};
pub use subject::Subject;
