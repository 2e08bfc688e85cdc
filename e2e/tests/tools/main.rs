//! Tests that need other programs on PATH. Each has a make target, and is ignored without it.

mod chart;
mod cluster;
mod control_plane;
mod kwctl;
mod oci;
