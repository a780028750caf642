//! How long a call may take, given what the lab's earlier calls have taken.

use std::collections::HashSet;
use std::time::Duration;

/// After this many calls have timed out, a function that has never answered is likely to hang too.
const MAX_TIMEOUTS: usize = 4;
/// Such a function gets this share of a call's time.
const SHORT_SHARE: f64 = 0.03;
/// One process's calls together may take this many times as long as one may.
const WHOLE_LAB_FACTOR: u32 = 60;

#[derive(Default)]
pub struct Allowance {
    pub timeouts: usize,
    /// The functions that have answered a call.
    pub answered: HashSet<String>,
}

impl Allowance {
    /// The limit for a call, if it is less than the usual `call_time`. `used` is its process's time in calls.
    pub fn cut(&self, function: &str, call_time: Duration, used: Duration) -> Option<Duration> {
        let is_suspect = self.timeouts >= MAX_TIMEOUTS && !self.answered.contains(function);
        (is_suspect || used > call_time * WHOLE_LAB_FACTOR).then(|| call_time.mul_f64(SHORT_SHARE))
    }
}
