//! An auto-grader for data-science exercises and labs.

pub mod class;
pub mod figure;
pub mod formula;
pub mod points;
pub mod random;
pub mod reference;
pub mod render;
pub mod report;
pub mod submission;
pub mod text;
pub mod value;
