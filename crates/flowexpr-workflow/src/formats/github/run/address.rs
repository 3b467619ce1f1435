//! Reads the ids by which a scenario names jobs, legs and steps, such as `call[1].build.Run tests`.

use flowexpr::internals::github::fold;
use flowexpr::internals::suggest::{self, quote};

use super::GithubPlan;
use super::definition::{Body, Content, Job, Step, Steps, Work, Workflow};
use crate::runtime::script::Address;

/// An id has at most this many parts, since calls are nested only so deep.
const MOST_PARTS: usize = 12;

/// What the rest of an id is looked up in.
#[derive(Clone, Copy)]
enum Holder<'p> {
    Jobs(&'p Workflow),
    Steps(&'p Steps),
}

impl GithubPlan {
    /// Finds what `id` names. The error may say what could have been meant.
    pub(super) fn find(&self, id: &str) -> Result<Address, Option<String>> {
        let (mut address, mut rest) = (Address::default(), id);
        let mut holder = Holder::Jobs(&self.workflow);
        for _ in 0..MOST_PARTS {
            let (inner, after) = match holder {
                Holder::Jobs(workflow) => self.enter_job(workflow, rest, &mut address)?,
                Holder::Steps(steps) => self.enter_step(steps, rest, &mut address)?,
            };
            let Some(after) = after else {
                return Ok(address);
            };
            let holds_nothing = || format!("nothing is listed under {}", quote(&address.id));
            (holder, rest) = (inner.ok_or_else(holds_nothing)?, after);
        }
        Err(None)
    }

    /// Adds the job and the leg at the start of `id` to `address`. It gives what the job holds, and the rest of the id.
    fn enter_job<'p, 'i>(
        &'p self,
        workflow: &'p Workflow,
        id: &'i str,
        address: &mut Address,
    ) -> Result<(Option<Holder<'p>>, Option<&'i str>), Option<String>> {
        let (first, rest) = id
            .split_once('.')
            .map_or((id, None), |it| (it.0, Some(it.1)));
        let (key, leg) = match first.strip_suffix(']').and_then(|it| it.split_once('[')) {
            Some((key, leg)) => {
                let malformed =
                    |_| "a leg goes by its position, from 0, as in `test[1]`".to_owned();
                (key, Some(leg.parse::<usize>().map_err(malformed)?))
            }
            None => (first, None),
        };
        let job = workflow.jobs.get(&*fold(key));
        let job = job.ok_or_else(|| no_job(workflow, key, id, address))?;
        address.push(&job.id);
        match leg {
            Some(_) if !job.may_have_legs => {
                return Err(Some(format!("the job {} has no matrix", quote(&job.id))));
            }
            Some(leg) => address.id += &format!("[{leg}]"),
            None => {}
        }
        address.legs.extend(job.may_have_legs.then_some(leg));
        address.takes_result = matches!(job.body, Body::Call(_));
        let inner = match &job.body {
            Body::Steps(body) if rest.is_some() => Some(Holder::Steps(&body.steps)),
            Body::Steps(body) => {
                let stand_in = typical_step(&body.steps);
                address.stand_in = stand_in.map(|step| format!("{}.{}", address.id, step.key));
                let read = body.steps.list.iter().flat_map(|step| {
                    let names = step.read_outputs.iter().flatten();
                    names.map(|name| format!("{}.{name}", step.key))
                });
                address.read_outputs = read.collect();
                None
            }
            Body::Call(call) => {
                address.read_outputs = call.read_outputs.clone().unwrap_or_default();
                self.holder(call.file)
            }
        };
        Ok((inner, rest))
    }

    /// Adds the step at the start of `id` to `address`. A name may hold dots, so the longest start that fits counts.
    fn enter_step<'p, 'i>(
        &'p self,
        steps: &'p Steps,
        id: &'i str,
        address: &mut Address,
    ) -> Result<(Option<Holder<'p>>, Option<&'i str>), Option<String>> {
        let dots = id.match_indices('.').map(|(at, _)| at).take(4 * MOST_PARTS);
        let ends = Vec::from_iter(dots.chain([id.len()]));
        let found = ends.into_iter().rev().find_map(|end| {
            let key = &id[..end];
            let at = (steps.by_key.get(&*fold(key))).or_else(|| steps.by_name.get(key))?;
            Some((&steps.list[*at], id.get(end + 1..)))
        });
        let (step, rest) = found.ok_or_else(|| no_step(steps, id, address))?;
        address.push(&step.key);
        address.takes_result = !matches!(step.work, Work::Control);
        address.read_outputs = step.read_outputs.clone().unwrap_or_default();
        match step.work {
            Work::Uses(_, file) => Ok((self.holder(file), rest)),
            _ => Ok((None, rest)),
        }
    }

    fn holder(&self, file: Option<usize>) -> Option<Holder<'_>> {
        match &self.files[file?].content {
            Content::Workflow(workflow) => Some(Holder::Jobs(workflow)),
            Content::Action(action) => Some(Holder::Steps(&action.steps)),
            Content::Faulty(_) => None,
        }
    }
}

/// The step to fail when a whole job is to fail: the first script that always runs and is not tolerated.
fn typical_step(steps: &Steps) -> Option<&Step> {
    let steps = steps.list.iter();
    let steps = steps.filter(|step| !matches!(step.work, Work::Control));
    steps.min_by_key(|step| {
        let is_script = matches!(step.work, Work::Run(_));
        (
            step.continue_on_error.is_some(),
            step.condition.is_some(),
            !is_script,
        )
    })
}

/// Help for an `id` that starts with `key`, which is no job. It may be a step whose job was left out.
fn no_job(workflow: &Workflow, key: &str, id: &str, address: &Address) -> Option<String> {
    let has_step = |job: &&Job| match &job.body {
        Body::Steps(body) => {
            body.steps.by_key.contains_key(&*fold(id)) || body.steps.by_name.contains_key(id)
        }
        Body::Call(_) => false,
    };
    match workflow.jobs.values().find(has_step) {
        Some(job) => {
            let mut meant = address.clone();
            meant.push(&format!("{}.{id}", job.id));
            Some(suggest::Hint::meant(&meant.id).text)
        }
        None => suggest::hint(key, "jobs", || workflow.jobs.values().map(|job| &*job.id)),
    }
}

fn no_step(steps: &Steps, id: &str, address: &Address) -> Option<String> {
    let is_named = |step: &&Step| step.name.as_deref() == Some(id);
    if steps.list.iter().any(|step| is_named(&step)) {
        let keys = suggest::listing(steps.list.iter().filter(is_named).map(|step| &*step.key));
        return Some(format!(
            "several steps have that name, so write one of {keys}"
        ));
    }
    let names = steps.list.iter().filter_map(|step| step.name.as_deref());
    let keys = || steps.list.iter().map(|step| &*step.key);
    let near = suggest::nearest(id, keys().chain(names));
    Some(match near {
        Some(key) => suggest::Hint::meant(&format!("{}.{key}", address.id)).text,
        None => format!(
            "the steps of {} are {}; one may also go by its `name`",
            quote(&address.id),
            suggest::listing(keys())
        ),
    })
}
