//! What a write takes away. Only these rules see an object beside what it was.

pub mod ca_lost;
pub mod ca_replaced;
mod comparison;
pub mod consent;
pub mod lossy_renewal;
pub mod trust_dropped;

pub use comparison::{CONTROL_PLANE_WRITERS, GENERATED_COPY_LABELS};
