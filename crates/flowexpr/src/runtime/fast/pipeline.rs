//! Runs consecutive `where` and `map` links, with the `sum`, `length` or `count` that may end them, as one loop.
//!
//! It pays what the links would pay one by one, including for the lists between them that are never built. Elements go
//! through in batches, so that each stage is a tight loop of its own. They stay references into the data until a `map`
//! computes something.

use std::cell::Cell;

use super::columns;
use super::elements::{ElementTest, evaluate_for};
use crate::base::features::HAS_SHORTCUTS;
use crate::error::Error;
use crate::ir::Link;
use crate::ir::function::Intrinsic;
use crate::runtime::numbers::Sum;
use crate::runtime::{Done, Machine, Stop};
use crate::value::meter::STORED_PRICE;
use crate::value::{DataRef, List, ListBuilder, Value, with_data_refs};

const BATCH: usize = ListBuilder::BATCH;
/// A batch takes stack space, so a loop inside more loops than this takes its elements one by one.
const DEEPEST_BATCH: usize = 8;

/// The state of one such loop.
struct Pipeline<'a> {
    /// The `where`, `map` and `count` links through which each element goes.
    stages: &'a [Link],
    /// Whether there are several links. They then run only as an attempt, so their faults need not be exact.
    is_fused: bool,
    /// The position in the list at which the current batch starts, for the errors of a loop that is not fused.
    skipped: usize,
    sink: Sink,
    /// The result, if that is a list. Its end also holds the computed values of the current batch.
    kept: ListBuilder<'a>,
}

/// What becomes of the elements that pass all the stages.
enum Sink {
    Sum(Sum),
    Count(i64),
    List,
}

/// Runs all of `links`, and pays for entering them.
pub(crate) fn run<'a>(
    m: &mut Machine<'a>,
    list: List<'a>,
    links: &'a [Link],
    out: &mut Value<'a>,
) -> Done {
    m.meter
        .charge(links.iter().map(|link| u64::from(link.function.cost)).sum())?;
    run_entered(m, list, links, out)
}

/// Runs all of `links`, when entering them is paid for already.
#[inline(never)]
pub(crate) fn run_entered<'a>(
    m: &mut Machine<'a>,
    list: List<'a>,
    links: &'a [Link],
    out: &mut Value<'a>,
) -> Done {
    let (last, before) = (
        links[links.len() - 1].function.intrinsic,
        &links[..links.len() - 1],
    );
    let (stages, sink, room) = match last {
        Intrinsic::Sum => (before, Sink::Sum(Sum::new()), 0),
        Intrinsic::Length => (before, Sink::Count(0), 0),
        Intrinsic::Count => (links, Sink::Count(0), 0),
        // The fuel that is left bounds how many elements can be kept.
        _ => (
            links,
            Sink::List,
            (m.meter.total() / STORED_PRICE)
                .min(1 << 20)
                .min(list.len() as u64) as usize,
        ),
    };
    let mut pipeline = Pipeline {
        stages,
        is_fused: links.len() > 1,
        skipped: 0,
        sink,
        kept: ListBuilder::new(room, m.arena()),
    };
    if !HAS_SHORTCUTS || links[0].slot() > DEEPEST_BATCH {
        pipeline.one_by_one(m, list)?;
    } else {
        with_data_refs!(list, |places| pipeline.in_batches(m, places))?;
    }
    if room > 1_024 {
        pipeline.kept.give_back_room();
    }
    match pipeline.sink {
        Sink::Sum(sum) => *out = sum.total(),
        Sink::Count(count) => *out = Value::Int(count),
        Sink::List => *out = pipeline.kept.finish(),
    }
    Ok(())
}

impl<'a> Pipeline<'a> {
    /// Takes the elements through the stages. A `where`, and a `map` that only follows a path, work on the references
    /// in the batch; from any other `map` on, the stages work on values.
    #[inline(never)]
    fn in_batches<P: DataRef<'a>>(
        &mut self,
        m: &mut Machine<'a>,
        mut places: impl Iterator<Item = P>,
    ) -> Done {
        while let Some(first) = places.next() {
            let mut batch = [first; BATCH];
            let mut count = 1;
            for (held, place) in batch[1..].iter_mut().zip(&mut places) {
                *held = place;
                count += 1;
            }
            let mut stages = self.stages;
            while let [stage, later @ ..] = stages {
                if stage.function.intrinsic != Intrinsic::Map {
                    count = retain(m, stage, self.skipped, &mut batch[..count])?;
                } else if self.is_fused
                    && let Some(keys) = columns::paid_keys(m, &stage.args[0], stage.slot(), count)?
                {
                    m.meter.charge(STORED_PRICE * count as u64)?;
                    for place in &mut batch[..count] {
                        *place = place.follow(keys).ok_or(Stop::Miss)?;
                    }
                } else {
                    break;
                }
                stages = later;
            }
            if !stages.is_empty() {
                self.compute(m, &batch[..count], stages)?;
            } else if !self.sink.take(m, &batch[..count])? {
                self.kept
                    .extend(batch[..count].iter().map(|place| place.value()));
            }
            self.skipped += BATCH;
        }
        Ok(())
    }

    #[inline(never)]
    fn one_by_one(&mut self, m: &mut Machine<'a>, list: List<'a>) -> Result<(), Error> {
        for value in list.iter() {
            let start = self.kept.as_slice().len();
            self.kept.push(value);
            self.run_stages(m, start, self.stages)?;
            self.skipped += 1;
        }
        Ok(())
    }

    /// Takes `places` through `stages`, of which the first is a `map`.
    #[inline(always)]
    fn compute(
        &mut self,
        m: &mut Machine<'a>,
        places: &[impl DataRef<'a>],
        stages: &'a [Link],
    ) -> Result<(), Error> {
        let (start, link) = (self.kept.as_slice().len(), &stages[0]);
        let values = self.kept.grow(places.len());
        let at_once = |m: &mut Machine<'a>| {
            m.meter.charge(STORED_PRICE * places.len() as u64)?;
            columns::evaluate(m, link, places, values)
        };
        if !(link.plan.in_columns && m.attempt(at_once)) {
            for (position, (place, value)) in (self.skipped..).zip(places.iter().zip(values)) {
                evaluate_for(m, link, position, place.to_any(), value)
                    .and_then(|()| m.meter.charge(STORED_PRICE))?;
            }
        }
        self.run_stages(m, start, &stages[1..])
    }

    /// Takes the kept values from `start` on through `stages`, and then to the sink.
    #[inline(never)]
    fn run_stages(
        &mut self,
        m: &mut Machine<'a>,
        start: usize,
        stages: &'a [Link],
    ) -> Result<(), Error> {
        for stage in stages {
            let values = self.kept.tail(start);
            if stage.function.intrinsic == Intrinsic::Map {
                for (position, value) in (self.skipped..).zip(values) {
                    evaluate_for(m, stage, position, value.to_any(), value)
                        .and_then(|()| m.meter.charge(STORED_PRICE))?;
                }
            } else {
                let count = retain(m, stage, self.skipped, values)?;
                self.kept.truncate(start + count);
            }
        }
        if self.sink.take(m, self.kept.tail(start))? {
            self.kept.truncate(start);
        }
        Ok(())
    }
}

/// Moves the places that pass a `where` or `count` to the front, and returns their number.
#[inline(never)]
fn retain<'a, P: DataRef<'a>>(
    m: &mut Machine<'a>,
    link: &'a Link,
    skipped: usize,
    places: &mut [P],
) -> Result<usize, Error> {
    let places = Cell::from_mut(places).as_slice_of_cells();
    let test = ElementTest {
        on_true: if link.function.intrinsic == Intrinsic::Count {
            0
        } else {
            STORED_PRICE
        },
        skipped,
        ..ElementTest::of(link)
    };
    // There is no branch on the verdict, which data would make hard to predict.
    test.each(m, places.iter().map(Cell::get), move |place, _, kept| {
        places[kept].set(place);
        true
    })
}

impl Sink {
    /// Adds `places` to the sum or the count, and returns whether it did. For a list, it leaves them to the caller.
    #[inline(always)]
    fn take<'a>(
        &mut self,
        m: &mut Machine<'a>,
        places: &[impl DataRef<'a>],
    ) -> Result<bool, Error> {
        match self {
            Self::Sum(sum) => {
                sum.add_all(places.iter().map(|place| place.value()), &mut m.meter)?
            }
            Self::Count(count) => *count += places.len() as i64,
            Self::List => return Ok(false),
        }
        Ok(true)
    }
}
