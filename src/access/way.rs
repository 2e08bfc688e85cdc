//! The ways to a key.

/// From the most direct to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Read,
    Workload,
    Exec,
    Grant,
    Node,
    Deputy,
    Become,
    Copy,
    Host,
    Webhook,
    /// To a signature, not to the key.
    Issuer,
}

impl Way {
    pub fn word(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Workload => "workload",
            Self::Exec => "exec",
            Self::Grant => "grant",
            Self::Node => "node",
            Self::Deputy => "deputy",
            Self::Become => "become",
            Self::Copy => "copy",
            Self::Host => "host",
            Self::Webhook => "webhook",
            Self::Issuer => "issuer",
        }
    }
}
