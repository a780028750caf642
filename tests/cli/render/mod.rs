//! Every view, on reports made by hand.

mod ci;
mod html;
mod readers;
mod samples;
mod sheet;
mod text;
