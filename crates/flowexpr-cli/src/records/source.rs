//! Cuts the input files into chunks of whole lines.

use std::io::{self, Read};

use crate::input::Input;

/// A chunk is small enough to stay in a core's cache between the read and the work, and large enough that taking turns
/// costs little.
const CHUNK_BYTES: usize = 256 * 1024;

/// Lines that were read into a worker's buffer.
pub struct Chunk {
    /// Its place among all chunks, from 0.
    pub number: u64,
    /// The index of its file.
    pub input: usize,
    /// How much of the buffer it fills; the last byte is LF. An error ends its file.
    pub length: io::Result<usize>,
}

pub struct Source {
    inputs: Vec<Input>,
    current: usize,
    stream: Option<Box<dyn Read + Send>>,
    /// The start of a line that the last read cut off.
    unfinished: Vec<u8>,
    chunks: u64,
}

impl Source {
    pub fn new(inputs: Vec<Input>) -> Self {
        Self {
            inputs,
            current: 0,
            stream: None,
            unfinished: Vec::new(),
            chunks: 0,
        }
    }

    /// Reads the next chunk into `buffer`. It returns as soon as it has one whole line, so a slow pipe is not held up.
    pub fn next(&mut self, buffer: &mut Vec<u8>) -> Option<Chunk> {
        let input = self.current;
        let stream = match self.stream.take() {
            Some(stream) => Ok(stream),
            None => self.inputs.get(input)?.stream(),
        };
        let length = stream.and_then(|stream| self.read_lines(stream, buffer));
        if self.stream.is_none() {
            self.current += 1;
        }
        self.chunks += 1;
        Some(Chunk {
            number: self.chunks - 1,
            input,
            length,
        })
    }

    /// Reads at least one whole line into `buffer`, and gives the length of the whole lines. It keeps the stream for
    /// the next call, unless that has ended.
    fn read_lines(
        &mut self,
        mut stream: Box<dyn Read + Send>,
        buffer: &mut Vec<u8>,
    ) -> io::Result<usize> {
        let mut filled = self.unfinished.len();
        // This also gives back what one very long line has taken.
        buffer.resize(CHUNK_BYTES.max(filled), 0);
        buffer.shrink_to(4 * CHUNK_BYTES);
        buffer[..filled].copy_from_slice(&self.unfinished);
        self.unfinished.clear();
        loop {
            if filled == buffer.len() {
                buffer.try_reserve(CHUNK_BYTES)?;
                buffer.resize(filled + CHUNK_BYTES, 0);
            }
            let read = match stream.read(&mut buffer[filled..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read?,
            };
            if read == 0 {
                buffer[filled] = b'\n';
                return Ok(filled + 1);
            }
            if let Some(last_break) = memchr::memrchr(b'\n', &buffer[filled..filled + read]) {
                let length = filled + last_break + 1;
                self.unfinished
                    .extend_from_slice(&buffer[length..filled + read]);
                self.stream = Some(stream);
                return Ok(length);
            }
            filled += read;
        }
    }
}
