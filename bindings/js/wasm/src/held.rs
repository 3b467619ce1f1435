//! What JavaScript's objects stand for, by number. `src/residents.ts` decides how long each is kept.

use std::cell::RefCell;
use std::rc::Rc;

use flowexpr::{Context, Data, algal};
use slab::Slab;

use crate::program::Compiled;
use crate::{glue, pack};

pub enum Held {
    Program(Compiled),
    /// A context, or what is left of a run that was packed.
    Context(RefCell<Context>),
    Consumer(algal::Admitted),
    #[cfg(feature = "full")]
    Workflow(flowexpr_workflow::Workflow),
    #[cfg(feature = "full")]
    Run(RefCell<crate::workflow::Stepper>),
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
        let Self::Context(context) = self else { unreachable!("the glue names a context") };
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

/// Pushes bytes from which the command `unpack` makes this again, if there can be any.
#[unsafe(no_mangle)]
extern "C" fn pack(id: usize) -> crate::Status {
    let data = match &*Held::get(id) {
        Held::Context(context) => Some(context.borrow().as_data().clone()),
        #[cfg(feature = "full")]
        Held::Run(stepper) => stepper.borrow().remains(),
        _ => None,
    };
    let Some(bytes) = data.as_ref().map(pack::pack) else { return crate::Status::False };
    glue::pushBytes(bytes.as_ptr(), bytes.len());
    crate::Status::Value
}
