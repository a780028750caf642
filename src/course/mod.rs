//! What is made from a whole course.

pub mod export;
pub mod handout;
pub mod release;
pub mod scaffold;
pub mod verify;
