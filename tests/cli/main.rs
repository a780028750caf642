//! labcheck as its users meet it, a module for each feature.

mod delivery;
mod clustering;
mod formulas;
mod grade;
mod render;
mod support;
