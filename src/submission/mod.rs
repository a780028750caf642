//! Reads a student's files.

pub mod answers;
pub mod archive;
pub mod cells;
pub mod files;
pub mod find;
pub mod outputs;
pub mod work;

pub use work::Submission;
