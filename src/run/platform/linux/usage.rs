//! What `/proc` tells of a process.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use crate::run::platform::Usage;

/// `/proc` reports CPU time in ticks of 10 ms, whatever the kernel's own clock rate.
const MILLISECONDS_PER_TICK: u64 = 10;

pub fn usage(process: u32) -> Usage {
    let read = |name: &str| fs::read_to_string(format!("/proc/{process}/{name}")).unwrap_or_default();
    let field = |text: &str, index: usize| {
        text.split_whitespace().nth(index).and_then(|n| n.parse().ok()).unwrap_or(0u64)
    };
    let stat = read("stat");
    // The fields are counted from the one after the program's name, which may hold spaces.
    let stat = stat.rsplit(')').next().unwrap_or_default();
    let (user_ticks, system_ticks, threads) = (field(stat, 11), field(stat, 12), field(stat, 17));
    let open = fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
    let deleted = open.filter_map(|file| fs::metadata(file.path()).ok()).filter(|file| file.nlink() == 0);
    let status = read("status");
    let bytes =
        |name: &str| status.lines().find(|line| line.starts_with(name)).map(|line| field(line, 1) << 10);
    Usage {
        // gVisor has no `RssAnon`, only `VmRSS`, which includes libraries.
        memory_bytes: bytes("RssAnon:").or(bytes("VmRSS:")).unwrap_or(0) + bytes("VmSwap:").unwrap_or(0),
        cpu: Duration::from_millis((user_ticks + system_ticks) * MILLISECONDS_PER_TICK),
        queued: Duration::from_nanos(field(&read("schedstat"), 1)),
        is_runnable: stat.trim_start().starts_with('R'),
        threads,
        deleted_bytes: deleted.map(|file| file.len()).sum(),
    }
}
