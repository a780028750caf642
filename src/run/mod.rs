//! Runs what students wrote: queries on embedded SQLite, and programs in a sandbox.

mod platform;
mod process;
mod python;
mod runner;
mod scratch;
mod session;
pub mod sql;

pub(crate) use platform::swap_files;
pub use runner::{Isolation, Program, RunSettings, Runner};
pub use session::Session;
