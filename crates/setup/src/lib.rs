//! Wires Chaperon into the hosts' configuration, checks it, and takes it out.
