//! Recognises typosquatted and known-bad packages.
