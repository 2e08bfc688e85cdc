//! The chart's guard, on a real API server.
