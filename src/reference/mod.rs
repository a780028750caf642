//! The mathematics, a file per topic, with no input or output.

pub mod closeness;
