//! Reads, scans and scrubs the sessions that hosts store.
