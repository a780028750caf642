//! A memory limit for one query. SQLite's own is for the whole process, where one student's query
//! could starve another's, so its allocations are counted per thread instead.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Once;

use rusqlite::ffi;

const MAX_QUERY_BYTES: isize = 64 << 20;
/// The bytes before each block that hold its size. 8 keeps the alignment that SQLite needs.
const HEADER: usize = 8;

thread_local! {
    static BYTES_LEFT: Cell<isize> = const { Cell::new(isize::MAX / 2) };
}

/// Must run before SQLite is first used.
pub fn install() {
    static ONCE: Once = Once::new();
    let methods = ffi::sqlite3_mem_methods {
        xMalloc: Some(allocate),
        xFree: Some(free),
        xRealloc: Some(reallocate),
        xSize: Some(size),
        xRoundup: Some(round_up),
        xInit: Some(start),
        xShutdown: None,
        pAppData: null_mut(),
    };
    // SAFETY: SQLite copies the table, and refuses both settings harmlessly if it is already running.
    ONCE.call_once(|| unsafe {
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods);
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0);
    });
}

/// Runs `work` with SQLite's memory on this thread limited.
pub fn limited<T>(work: impl FnOnce() -> T) -> T {
    let before = BYTES_LEFT.replace(MAX_QUERY_BYTES);
    let result = work();
    BYTES_LEFT.set(before);
    result
}

fn layout(bytes: usize) -> Layout {
    // SAFETY: the alignment is a power of two, and the size came from a C `int`.
    unsafe { Layout::from_size_align_unchecked(bytes + HEADER, HEADER) }
}

extern "C" fn allocate(bytes: c_int) -> *mut c_void {
    if BYTES_LEFT.get() < bytes as isize {
        return null_mut();
    }
    // SAFETY: the layout is not empty, and the header is written only to a block that was allocated.
    unsafe {
        let block = alloc::alloc(layout(bytes as usize));
        if block.is_null() {
            return null_mut();
        }
        BYTES_LEFT.set(BYTES_LEFT.get() - bytes as isize);
        block.cast::<c_int>().write(bytes);
        block.add(HEADER).cast()
    }
}

unsafe extern "C" fn size(memory: *mut c_void) -> c_int {
    // SAFETY: SQLite passes only what `allocate` returned.
    unsafe { memory.byte_sub(HEADER).cast::<c_int>().read() }
}

unsafe extern "C" fn free(memory: *mut c_void) {
    // SAFETY: SQLite passes only what `allocate` returned, once.
    unsafe {
        let bytes = size(memory);
        BYTES_LEFT.set(BYTES_LEFT.get() + bytes as isize);
        alloc::dealloc(memory.byte_sub(HEADER).cast(), layout(bytes as usize));
    }
}

unsafe extern "C" fn reallocate(memory: *mut c_void, bytes: c_int) -> *mut c_void {
    let moved = allocate(bytes);
    if !moved.is_null() {
        // SAFETY: both blocks came from `allocate`, are distinct, and hold at least this many bytes.
        unsafe {
            moved.copy_from_nonoverlapping(memory, size(memory).min(bytes) as usize);
            free(memory);
        }
    }
    moved
}

extern "C" fn round_up(bytes: c_int) -> c_int {
    (bytes + 7) & !7
}

extern "C" fn start(_: *mut c_void) -> c_int {
    ffi::SQLITE_OK
}
