//! Reads a student's files.

pub mod archive;
pub mod files;
pub mod find;
mod notebook;
