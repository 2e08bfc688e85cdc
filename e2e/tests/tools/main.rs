//! Tests that need other programs on PATH. Each has a make target, and is ignored without it.

mod authorizer;
mod chart;
mod cluster;
mod controllers;
mod growth;
mod guard;
mod kwctl;
mod live;
mod manual;
mod oci;
mod scope;
