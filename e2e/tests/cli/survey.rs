//! The commands that survey a cluster.
