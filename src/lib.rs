//! An auto-grader for data-science exercises and labs.
//!
//! Load a [`Pack`] from a [`Course`], give it to a [`Grader`], and grade a student's [`Files`]. The
//! [`Report`](report::Report) is plain data, from which [`render`] makes each format.
//!
//! ```
//! use labcheck::{Course, Files, Grader, Settings};
//!
//! let grader = Grader::new(Course::BuiltIn.load("g15")?, Settings::default());
//! let answers = b"[G15.01]\nscale = 1.414".to_vec();
//! let files = Files::from_memory([("answers.toml".to_owned(), answers)]);
//! let report = grader.grade(&grader.read(&files), None)?;
//! assert_eq!(report.exercises[0].parts[1].mistake.as_deref(), Some("sample-sd"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod class;
pub mod cli;
mod compare;
mod course;
mod formula;
mod grade;
mod kinds;
mod language;
mod load;
// Visible for the benchmark alone.
#[doc(hidden)]
pub mod reference;
pub mod render;
pub mod report;
mod run;
mod serve;
mod spec;
mod submission;
mod text;
mod value;

pub use grade::{Grader, Settings};
pub use report::figure;
pub use report::points::Points;
pub use run::Isolation;
pub use spec::{Course, Pack, Problem, Problems};
pub use submission::Submission;
pub use submission::files::Files;
