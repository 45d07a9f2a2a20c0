//! A bounded, linear-time parser for shell commands.
