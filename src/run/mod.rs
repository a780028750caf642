//! Runs what students wrote: queries on embedded SQLite, and programs in a sandbox.

mod allowance;
pub mod call;
mod lock;
mod platform;
mod process;
mod program;
mod runner;
mod scratch;
mod session;
pub mod sql;
pub mod stopwatch;
mod worker;

pub(crate) use lock::locked;
pub(crate) use platform::{HIDES_HOME, PYTHON_NAMES, swap_files};
pub use program::{Adapter, Load, Program, Runtime};
pub use runner::{Isolation, RunSettings, Runner};
pub use scratch::is_disk_full;
pub use session::Session;
