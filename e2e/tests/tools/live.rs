//! `--cluster`, on a real API server.
