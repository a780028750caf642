//! labcheck as its users meet it, a module for each feature.

mod delivery;
mod grade;
mod render;
mod support;
