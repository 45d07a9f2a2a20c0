//! Vets agent configuration and skills.
