//! Reads a student's files.

pub mod answers;
pub mod archive;
mod comments;
pub mod files;
pub mod find;
mod notebook;
pub mod outputs;
pub mod work;

pub use work::Submission;
