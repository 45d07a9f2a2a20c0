//! Finds instructions aimed at a model, and hidden text, in prose.
