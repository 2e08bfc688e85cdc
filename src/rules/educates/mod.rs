//! Educates: its secrets manager copies Secrets under copiers, exporters and importers.

pub mod copier;
pub mod copy_unauthorized;
mod fnmatch;
mod spec;
