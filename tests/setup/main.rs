//! `chaperon setup`, `doctor`, `protect` and `unprotect`, the plugins and shims, and the proof with the real hosts.
#![cfg(unix)]

mod doctor;
mod home;
mod hooks;
mod interruptions;
mod plugins;
mod program;
mod proof;
mod protect;
mod round_trip;
mod shims;
