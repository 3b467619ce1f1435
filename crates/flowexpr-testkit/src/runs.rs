//! Properties that hold for any workflow run. The tests of the stepper and the fuzz targets both assert them.

use std::ops::Range;

use fastrand::Rng;
use flowexpr::Data;
use flowexpr_workflow::{Run, Start, Status, Task, Workflow};

/// A longer run is abandoned, because a loop may allow any number of visits.
const MOST_TASKS: usize = 100;

/// Asserts that a run is never stuck, and that it ends the same when its results arrive in the random order of each of
/// `seeds`. After each result, a second run that is resumed from its own journal must be in the same state.
///
/// Returns the finished run with the ids of each group of tasks that were ready together, or `None` if it is too long.
pub fn assert_order_is_irrelevant(
    workflow: &Workflow,
    start: &Start,
    result: impl Fn(&Task) -> Result<Data, String>,
    seeds: Range<u64>,
) -> Option<(Run, Vec<Vec<String>>)> {
    let resume = |journal: &str| workflow.resume(start.clone(), journal).unwrap();
    let start = || workflow.start(start.clone());
    let finish = |run: &mut Run, task: &Task| run.finish(&task.id, result(task)).unwrap();
    let state = |run: &Run| {
        (
            run.report().to_json().to_string(),
            run.context().as_data().to_string(),
        )
    };

    let (mut first, mut waves, mut tasks) = (start(), Vec::new(), 0);
    while first.status() == Status::Running {
        let wave = first.take_ready();
        assert!(!wave.is_empty(), "the run is stuck");
        tasks += wave.len();
        if tasks > MOST_TASKS {
            return None;
        }
        wave.iter().for_each(|task| finish(&mut first, task));
        waves.push(wave.into_iter().map(|task| task.id).collect());
    }
    for seed in seeds {
        let (mut shuffled, mut replayed, mut open, mut rng) =
            (start(), resume(""), Vec::new(), Rng::with_seed(seed));
        let mut journal = String::new();
        while shuffled.status() == Status::Running {
            open.extend(shuffled.take_ready());
            let task = open.swap_remove(rng.usize(..open.len()));
            finish(&mut shuffled, &task);
            finish(&mut replayed, &task);
            journal += &replayed.take_journal().unwrap();
            replayed = resume(&journal);
            assert_eq!(state(&replayed), state(&shuffled));
        }
        assert_eq!(state(&shuffled), state(&first));
        assert_eq!(replayed.take_ready(), []);
    }
    Some((first, waves))
}
