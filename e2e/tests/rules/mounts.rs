//! Workloads that mount a key.
