//! Facts about folders, files and services. What programs do is in `programs`.

pub(crate) mod credentials;
pub(crate) mod folders;
pub(crate) mod vendors;
