//! labcheck as its users meet it, a module for each feature.

mod delivery;
mod clustering;
mod formulas;
mod acceptance;
mod answers;
mod grade;
mod programs;
mod render;
#[cfg(target_os = "linux")]
mod sandbox;
mod student;
mod support;
mod variants;
