//! `flowexpr lsp`: a language server on standard input and output. It only speaks the protocol.

mod answers;
mod diagnostics;
mod file;
mod lines;
mod server;
mod uri;

use std::io::{self, BufReader, ErrorKind};
use std::ops::ControlFlow;

use flowexpr::Dialect;
use lsp_server::Message;
use server::Server;

use crate::report::{self, Failure, Status};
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
        match Message::read(&mut input) {
            Ok(Some(message)) => {
                if let ControlFlow::Break(status) = server.receive(message) {
                    return Ok(status);
                }
            }
            Ok(None) => return Ok(Status::Fine),
            // The error quotes the message, which may hold a whole file.
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                report::eprint("warning: a message that is not JSON-RPC was passed over\n");
            }
            Err(error) => {
                return Err(Failure::unusable(
                    "io",
                    format!("cannot read from standard input: {error}"),
                ));
            }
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
