//! A progress bar on standard error, for a run that takes long enough to need one.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::input::Input;

const QUIET_AT_FIRST: Duration = Duration::from_millis(500);

pub struct Progress {
    /// There is no bar if standard error is not a terminal.
    bar: Option<ProgressBar>,
    shows_at: Option<Instant>,
    shares_screen_with_output: bool,
}

impl Progress {
    pub fn new(inputs: &[Input]) -> Self {
        let watched = io::stderr().is_terminal() && !inputs.iter().any(Input::is_keyboard);
        Self {
            bar: watched.then(|| hidden_bar(inputs.iter().map(Input::len).sum())),
            shows_at: Some(Instant::now() + QUIET_AT_FIRST),
            shares_screen_with_output: io::stdout().is_terminal(),
        }
    }

    pub fn advance(&mut self, bytes: usize) {
        let Some(bar) = &self.bar else { return };
        if self
            .shows_at
            .take_if(|moment| *moment <= Instant::now())
            .is_some()
        {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(bytes as u64);
    }

    /// Takes the bar off the screen while `print` writes to standard output.
    pub fn around_output<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.shares_screen_with_output {
            self.around_message(print)
        } else {
            print()
        }
    }

    /// Takes the bar off the screen while `print` writes to standard error.
    pub fn around_message<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    pub fn clear(&self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

fn hidden_bar(total_bytes: Option<u64>) -> ProgressBar {
    let template = match total_bytes {
        Some(_) => {
            "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left"
        }
        None => "{spinner} {decimal_bytes} read, {decimal_bytes_per_sec}",
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(total_bytes, ProgressDrawTarget::hidden()).with_style(style)
}
