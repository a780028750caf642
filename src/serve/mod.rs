//! The two pages that labcheck serves. They show what the layers below work out, and judge nothing themselves.

mod mark;
mod open;
mod server;
mod shell;

pub use self::mark::MarkingSite;
pub use self::open::WorkspaceSite;
pub use self::server::{Server, Site};
