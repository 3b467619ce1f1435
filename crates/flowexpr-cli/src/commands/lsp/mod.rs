//! `flowexpr lsp`: a language server on standard input and output. It only speaks the protocol.

mod answers;
mod diagnostics;
mod edits;
mod file;
mod lines;
mod scenario;
mod server;
mod transport;
mod watch;

use std::io::{self, BufReader};
use std::ops::ControlFlow;

use flowexpr::Dialect;
use server::Server;
use transport::Incoming;

use crate::report::{Failure, Status};
use crate::workflow::HostArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    host: HostArgs,
    /// Some clients pass this; there is no other channel
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(args: &Args, dialect: Option<Dialect>) -> Result<Status, Failure> {
    let (mut input, mut server) = (
        BufReader::with_capacity(1 << 16, io::stdin()),
        Server::new(&args.host, dialect),
    );
    loop {
        let unreadable =
            |error| Failure::unusable("io", format!("cannot read from standard input: {error}"));
        match transport::read(&mut input).map_err(unreadable)? {
            Some(Incoming::Message(message)) => {
                if let ControlFlow::Break(status) = server.receive(message) {
                    return Ok(status);
                }
            }
            Some(Incoming::Response) => {}
            Some(Incoming::Malformed(malformed)) => malformed
                .write(&mut io::stdout().lock())
                .map_err(Failure::output)?,
            None => return Ok(Status::Fine),
        }
        // A text that the next message replaces is not worth checking.
        if input.buffer().is_empty() {
            server.publish();
        }
        for message in server.outbox.drain(..) {
            message
                .write(&mut io::stdout().lock())
                .map_err(Failure::output)?;
        }
    }
}
