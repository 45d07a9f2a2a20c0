//! What holds for every command, and the commands that belong to no other test program.

mod explain;
mod hardship;
mod manual;
mod policy;
mod promises;
mod world;
