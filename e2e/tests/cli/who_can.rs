//! `who-can`.
