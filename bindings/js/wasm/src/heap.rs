//! The allocator, with a count of the bytes in use, by which the glue knows when to evict.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use talc::wasm::{WasmDynamicTalc, new_wasm_dynamic_allocator};

struct Counted(WasmDynamicTalc);

#[global_allocator]
static HEAP: Counted = Counted(new_wasm_dynamic_allocator());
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

#[unsafe(no_mangle)]
extern "C" fn allocated() -> f64 {
    IN_USE.load(Relaxed) as f64
}
