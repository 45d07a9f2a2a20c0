//! `assess`, the report formats, and recall.

mod assess;
mod browser;
mod chromium;
mod fixture;
mod formats;
mod masking;
mod recall;
