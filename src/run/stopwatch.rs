//! A clock for time limits, which leaves out time during which labcheck was suspended.

use std::time::{Duration, Instant};

/// Stopwatches are read far more often than this, so a longer gap means Ctrl-Z or a sleeping laptop.
const LONGEST_GAP: Duration = Duration::from_millis(400);

pub struct Stopwatch {
    last_read: Instant,
    elapsed: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last_read: Instant::now(), elapsed: Duration::ZERO }
    }

    /// The time since the last reading, or `None` if labcheck was stopped meanwhile.
    pub fn lap(&mut self) -> Option<Duration> {
        let before = std::mem::replace(&mut self.last_read, Instant::now());
        Some(self.last_read - before).filter(|lap| *lap <= LONGEST_GAP)
    }

    /// The total time. A gap counts as `LONGEST_GAP`, so that work made of very slow steps still times out.
    pub fn elapsed(&mut self) -> Duration {
        let lap = self.lap().unwrap_or(LONGEST_GAP);
        self.elapsed += lap;
        self.elapsed
    }
}
