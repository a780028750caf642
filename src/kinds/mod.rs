//! The kinds of part, a folder each, and the one list through which the rest of labcheck reaches them.

pub mod kind;
mod registry;

registry::kinds! {
    typed::Typed: Number, List, Choice, Grouping;
    example::Example: Example;
    sql::Sql: Sql;
    lab::LabPart: Lab;
    written::Written: Written;
}

// Named here as well, since rustfmt does not look for modules inside a macro.
mod example;
pub mod lab;
mod sql;
pub mod typed;
mod written;
