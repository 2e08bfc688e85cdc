//! Rules that hold on any platform: what is handed out, the ownership table, and copies.

pub mod anchor_owner_ref;
pub mod anchor_shape;
pub mod ca_key_copied;
pub mod ca_source;
pub mod copied_everywhere;
pub mod copies;
pub mod copy_takeover;
mod copy_targets;
pub mod exposed_key;
pub mod exposure;
pub mod granted_all;
pub mod granted_key;
pub mod inline_key;
pub mod keys;
pub mod lookup_failed;
pub mod malformed;
pub mod missing_field;
pub mod tenant_role;
pub mod unchecked;
pub mod uninspectable;
pub mod wrong_lifetime;
pub mod wrong_role;
pub mod wrong_usage;
pub mod wrong_writer;
