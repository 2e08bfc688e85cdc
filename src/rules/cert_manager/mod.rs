//! What cert-manager is asked to sign.

pub mod certificate_limit;
mod host_name;
mod limits;
pub mod renewal_loop;
pub mod request_limit;
pub mod wrong_minter;
pub mod wrong_tier;
