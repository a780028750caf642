//! Views of a report or a sheet, a file for each format. Nothing here reads or writes a file.

pub mod ci;
pub mod html;
pub(crate) mod plain;
mod plot;
pub mod sheet;
pub mod text;
mod words;
