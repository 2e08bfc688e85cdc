//! Karmada: the client credentials of an external etcd.

pub mod etcd_secret;
pub mod inline_data;
mod spec;
