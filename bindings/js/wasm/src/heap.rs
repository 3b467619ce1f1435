//! The allocator counts the bytes in use, by which the glue knows when to evict.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_grow, memory_size};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use talc::base::Talc;
use talc::base::binning::Binning;
use talc::cell::TalcSyncCell;
use talc::source::Source;
use talc::wasm::WasmBinning;

const PAGE_BYTES: usize = 64 << 10;

struct Counted(TalcSyncCell<Growth, WasmBinning>);

#[global_allocator]
static HEAP: Counted = Counted(TalcSyncCell::new_wasm(Growth { end: None }));
static IN_USE: AtomicUsize = AtomicUsize::new(0);

// SAFETY: each method passes its arguments on unchanged.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        IN_USE.fetch_add(layout.size(), Relaxed);
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { self.0.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        IN_USE.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        unsafe { self.0.realloc(block, layout, size) }
    }
}

/// Grows the memory by a share of its size, because each growth may make JavaScript collect all of its garbage.
#[derive(Debug)]
struct Growth {
    /// The end of the heap, once there is one.
    end: Option<NonNull<u8>>,
}

// SAFETY: `acquire` does not allocate.
unsafe impl Source for Growth {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // The extra page covers the allocator's own records.
        let needed = (layout.size() + layout.align()).div_ceil(PAGE_BYTES) + 1;
        // Near the end of the address space the share is halved until it fits.
        let mut pages = needed.max(memory_size::<0>() / 2);
        let first_page = loop {
            match memory_grow::<0>(pages) {
                usize::MAX if pages == needed => return Err(()),
                usize::MAX => pages = needed.max(pages / 2),
                first_page => break first_page,
            }
        };
        let (start, bytes) = (first_page * PAGE_BYTES, pages * PAGE_BYTES);
        // SAFETY: the new pages are unused, and they follow the heap, since nothing else grows the memory.
        talc.source.end = unsafe {
            match talc.source.end {
                Some(end) => Some(talc.extend(end, start.saturating_add(bytes) as *mut u8)),
                None => talc.claim(start as *mut u8, bytes),
            }
        };
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn allocated() -> f64 {
    IN_USE.load(Relaxed) as f64
}
