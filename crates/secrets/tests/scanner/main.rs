//! The scanner, through its public interface. Every credential is drawn at run time from a seed.

mod cases;
mod custom;
mod encodings;
mod masking;
mod rules;
