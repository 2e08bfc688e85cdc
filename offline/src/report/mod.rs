//! What makes two findings the same one, and the baselines that rest on that.

mod baseline;
mod first_format;
mod identity;

pub use baseline::{Baseline, FORMAT};
pub use identity::Identity;
