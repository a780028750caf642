//! Reads a student's files.

pub mod files;
pub mod find;
mod notebook;
