//! Findings and settings become an answer: allow or deny, warnings, and labels.

mod decision;
pub mod labels;
mod leniency;
mod outcome;
mod response;
#[cfg(test)]
mod tests;
pub mod wire;
mod write;

pub use decision::Verdict;
pub use outcome::Outcome;
pub use response::Response;
pub use write::Write;
