//! An auto-grader for data-science exercises and labs.

pub mod batch;
pub mod call;
pub mod class;
pub mod cli;
mod export;
pub mod figure;
pub mod formula;
pub mod grade;
pub mod handout;
pub mod instance;
mod json;
pub mod judge;
pub mod number;
pub mod points;
pub mod random;
pub mod reference;
pub mod release;
pub mod render;
pub mod report;
pub mod run;
pub mod scaffold;
pub mod spec;
pub mod spreadsheet;
pub mod submission;
pub mod text;
pub mod value;
pub mod verify;
