//! Cozystack: what its definitions and projections hand to a tenant.

mod definition;
pub mod grants;
pub mod lineage;
pub mod projection;
pub mod stale_exposure;
