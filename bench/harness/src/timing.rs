//! The timer. Noise only ever adds time, so the estimate is the fastest of many short batches. Contenders take turns,
//! so that a busy spell of the machine falls on all of them alike.

use std::time::{Duration, Instant};

/// Long enough to hide the cost of reading the clock, short enough to fit between interruptions.
const BATCH: Duration = Duration::from_micros(100);
/// It takes several passes over a large context to win the caches back from the previous contender.
const BATCHES_PER_TURN: usize = 12;
const LONGEST_TURN: Duration = Duration::from_millis(20);

/// One engine, ready to do one piece of work again and again.
pub struct Contender {
    pub(crate) name: &'static str,
    /// Makes the given number of calls, and tells whether every answer was right.
    batch: Box<dyn FnMut(u32) -> bool>,
    calls_per_batch: u32,
    /// How many units of work one call does.
    units: f64,
    pub(crate) best_ns: f64,
}

impl Contender {
    /// `call` does the work once and tells whether the answer was right. It should pass its input through `black_box`.
    pub fn new(name: &'static str, mut call: impl FnMut() -> bool + 'static) -> Self {
        let batch = Box::new(move |calls| (0..calls).all(|_| call()));
        Self {
            name,
            batch,
            calls_per_batch: 1,
            units: 1.0,
            best_ns: f64::INFINITY,
        }
    }

    /// Reports the time for each of the `units` of work that one call does.
    pub fn per(self, units: usize) -> Self {
        Self {
            units: units as f64,
            ..self
        }
    }

    fn take_turn(&mut self, row: &str) {
        let start = Instant::now();
        for _ in 0..BATCHES_PER_TURN {
            self.time_batch(row);
            if start.elapsed() > LONGEST_TURN {
                break;
            }
        }
    }

    fn time_batch(&mut self, row: &str) {
        let start = Instant::now();
        let right = (self.batch)(self.calls_per_batch);
        let elapsed = start.elapsed();
        assert!(right, "{} gave a wrong answer on {row}", self.name);
        self.best_ns = self
            .best_ns
            .min(elapsed.as_nanos() as f64 / f64::from(self.calls_per_batch) / self.units);
        if elapsed < BATCH {
            self.calls_per_batch *= 2;
        }
    }
}

/// Times the contenders, each given with the name of its row.
pub(crate) fn race(contenders: &mut [(String, &mut Contender)], rounds: usize) {
    for _ in 0..rounds {
        for (row, contender) in contenders.iter_mut() {
            contender.take_turn(row);
        }
    }
}
