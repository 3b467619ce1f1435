//! The module holds programs, contexts and runs under ids. `src/cache.ts` decides how long each is kept.

use std::cell::RefCell;
use std::rc::Rc;

use flowexpr::{Context, Data};
use slab::Slab;

use crate::program::Compiled;

pub enum Held {
    Program(Compiled),
    Context(RefCell<Context>),
    #[cfg(feature = "algal")]
    Consumer(flowexpr::algal::Admitted),
    #[cfg(feature = "full")]
    Workflow(flowexpr_workflow::Workflow),
    #[cfg(feature = "full")]
    Run(RefCell<flowexpr_workflow::Run>),
}

thread_local! {
    static HELD: RefCell<Slab<Rc<Held>>> = const { RefCell::new(Slab::new()) };
}

impl Held {
    /// Keeps this, and gives its number.
    pub fn keep(self) -> Data {
        Data::Int(HELD.with_borrow_mut(|held| held.insert(Rc::new(self))) as i64)
    }

    #[inline(always)]
    pub fn get(id: usize) -> Rc<Self> {
        HELD.with_borrow(|held| held[id].clone())
    }

    pub fn context(&self) -> &RefCell<Context> {
        let Self::Context(context) = self else {
            unreachable!("the glue names a context")
        };
        context
    }
}

impl From<Context> for Held {
    fn from(context: Context) -> Self {
        Self::Context(RefCell::new(context))
    }
}

#[unsafe(no_mangle)]
extern "C" fn release(id: usize) {
    drop(HELD.with_borrow_mut(|held| held.remove(id)));
}

/// The memory that this may come to hold by being used, where that is known.
#[unsafe(no_mangle)]
extern "C" fn footprint(id: usize) -> f64 {
    match &*Held::get(id) {
        Held::Program(compiled) => compiled.footprint() as f64,
        _ => 0.0,
    }
}
