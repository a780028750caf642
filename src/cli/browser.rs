//! What `open` and `mark` share: starting the server, and the browser.

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use crate::serve::{Server, Site};

#[derive(clap::Args)]
pub struct Browser {
    /// Print the page's address without opening it
    #[arg(long)]
    no_browser: bool,
    /// The port to listen on, for forwarding over SSH [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
}

impl Browser {
    pub fn show(&self, site: impl Site) -> Result<ExitCode> {
        let server = Server::bind(self.port.unwrap_or(0))?;
        let address = server.address();
        output::print(&format!(
            "{address}\nKeep this running while you use the page. Press Ctrl-C to stop.\n"
        ))?;
        if !self.no_browser && open::that_detached(server.one_time_address()).is_err() {
            output::print("No browser could be started; open the address above in one.\n")?;
        }
        server.serve(site)?;
        Ok(ExitCode::SUCCESS)
    }
}
