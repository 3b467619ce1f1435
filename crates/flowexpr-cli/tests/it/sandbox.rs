//! Runs the binary in a folder of its own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{fs, thread};

pub const BINARY: &str = env!("CARGO_BIN_EXE_flowexpr");

pub struct Sandbox(pub tempfile::TempDir);

/// What a finished process left.
#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ended {
        self.pipe("", args)
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, args: &[&str]) -> Ended {
        finish(self.command(BINARY).args(args), input.as_ref())
    }

    /// Starts the binary, to talk with it line by line.
    pub fn start(&self, args: &[&str]) -> Conversation {
        let mut child = self.command(BINARY).args(args).spawn().unwrap();
        Conversation {
            input: child.stdin.take().unwrap(),
            output: BufReader::new(child.stdout.take().unwrap()),
            child,
        }
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Ended {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    thread::scope(|scope| {
        // The process may end without reading it all.
        scope.spawn(move || stdin.write_all(input).ok());
        wait(child)
    })
}

fn wait(child: Child) -> Ended {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ended {
        status: output.status.code().expect("no signal"),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

impl Ended {
    /// The output of a run that went well and printed no diagnostics.
    #[track_caller]
    pub fn fine(self) -> String {
        assert!(self.status == 0 && self.err.is_empty(), "{self:#?}");
        self.out
    }

    /// Asserts the status, and that the diagnostics hold each of `parts`.
    #[track_caller]
    pub fn ends(self, status: i32, parts: &[&str]) -> Self {
        assert!(
            self.status == status && parts.iter().all(|part| self.err.contains(part)),
            "{self:#?}"
        );
        self
    }
}

pub struct Conversation {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Conversation {
    pub fn say(&mut self, text: &str) {
        self.input.write_all(text.as_bytes()).unwrap();
    }

    pub fn hear(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line
    }

    /// Stops listening, as `head` does, says `last`, and waits for the end while the input is still open.
    pub fn hang_up(mut self, last: &str) -> Ended {
        drop(self.output);
        self.input.write_all(last.as_bytes()).unwrap();
        wait(self.child)
    }
}

/// `text` as Windows tools save it: with a byte order mark, and in UTF-16 of both byte orders.
pub fn encodings(text: &str) -> [Vec<u8>; 3] {
    let marked = format!("\u{FEFF}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    [
        marked.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]
}
