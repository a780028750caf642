//! labcheck as its users meet it, a module for each feature.

mod acceptance;
mod accuracy;
mod answers;
mod assignments;
mod authoring;
#[cfg(target_os = "linux")]
mod browser;
mod clustering;
mod delivery;
mod formulas;
mod grade;
mod manual;
mod notebooks;
mod pipeline;
mod programs;
mod r;
mod render;
mod results;
#[cfg(target_os = "linux")]
mod sandbox;
mod statistics;
mod student;
mod support;
mod variants;
