//! labcheck as its users meet it, a module for each feature.

mod grade;
mod render;
mod support;
