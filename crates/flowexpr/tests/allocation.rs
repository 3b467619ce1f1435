//! What shortcuts allocate. This is a binary of its own because it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use flowexpr::{Context, Dialect, Engine, Input, Scratch};
use serde_json::json;

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: both methods pass their arguments to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_guard_allocates_nothing() {
    let tree = json!({"run": {"tps": 112.5, "base": 98, "backend": "Vulkan", "tags": ["gpu"]}});
    let (prepared, text) = (Context::copy_of(&tree).unwrap(), tree.to_string());
    let allocations = |source: &str, context: Input<'_>| {
        let guard = Engine::new(Dialect::Flow).condition(source).unwrap();
        (0..5).for_each(|_| assert_eq!(guard.test(context), Ok(true)));
        let before = ALLOCATIONS.get();
        assert_eq!(guard.test(context), Ok(true));
        ALLOCATIONS.get() - before
    };
    for context in [Input::from(&prepared), Input::from(&tree)] {
        assert_eq!(
            allocations(
                "run.tps / run.base > 1.05 and run.backend == 'Vulkan'",
                context
            ),
            0
        );
    }
    // A guard that builds values uses the thread's scratch, which earlier runs have grown.
    for context in [
        Input::from(&prepared),
        Input::from(&tree),
        Input::from(&text),
    ] {
        let source = "run.backend | lower in ['vulkan'] and run.gone | default(true) and run.tags | count(it == 'gpu') > 0";
        assert_eq!(allocations(source, context), 0);
    }
}

#[test]
fn formulas_that_give_up_waste_little() {
    let context = json!({"n": 1_000, "long": vec![0; 100]});
    // Each level has a formula, which builds the range and then gives up on the long list.
    let bytes = |levels: usize| {
        let (open, close) = ("[".repeat(levels), "]".repeat(levels));
        let source = format!("n | range | map({open}n | range, long | any(it == 0){close})");
        let program = Engine::new(Dialect::Flow).expression(&source).unwrap();
        let (scratch, before) = (Scratch::new(), BYTES.get());
        assert!(program.run(&context, &scratch).result.is_ok());
        BYTES.get() - before
    };
    // The result takes 24 MB, which each level would waste again. The arena grows by doubling.
    for levels in [1, 8] {
        assert!(bytes(levels) < 64 << 20, "{} bytes", bytes(levels));
    }
}
