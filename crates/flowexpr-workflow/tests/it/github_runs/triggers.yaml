# Which events start a workflow, and what they put into `github` and `inputs`.
- workflow: |
    name: CI
    on: [push, pull_request, pull_request_target, issues]
    jobs:
      a:
        runs-on: linux
        steps:
          - run: >-
              ${{ github.ref }} ${{ github.ref_name }} ${{ github.ref_type }} [${{ github.base_ref }}] [${{ github.head_ref }}]
              [${{ github.event.action }}] ${{ github.workflow }} ${{ github.job }} ${{ toJSON(inputs) }}
  runs:
    a push has defaults:
      expect: {steps: {a.0: {params: {run: "refs/heads/main main branch [] [] [] CI a {}"}}}}
    a tag:
      github: {ref: refs/tags/v1/x}
      expect: {steps: {a.0: {params: {run: "refs/tags/v1/x v1/x tag [] [] [] CI a {}"}}}}
    a pull request has defaults:
      github: {event_name: pull_request}
      expect: {steps: {a.0: {params: {run: "refs/pull/1/merge 1/merge branch [] [] [opened] CI a {}"}}}}
    a pull request with a payload:
      github: {event_name: pull_request, event: {number: 7, action: reopened, pull_request: {base: {ref: b}, head: {ref: h}}}}
      expect: {steps: {a.0: {params: {run: "refs/pull/7/merge 7/merge branch [b] [h] [reopened] CI a {}"}}}}
    pull_request_target runs on the branch:
      github: {event_name: pull_request_target}
      expect: {steps: {a.0: {params: {run: "refs/heads/main main branch [] [] [opened] CI a {}"}}}}
    what is given wins:
      github: {ref_name: r, ref_type: t, base_ref: b, head_ref: h, workflow: w, job: j}
      expect: {steps: {a.0: {params: {run: "refs/heads/main r t [b] [h] [] w j {}"}}}}
    another event:
      github: {event_name: release}
      expect: {status: skipped, reason: "`on` has no `release`, only `push`, `pull_request`, `pull_request_target`, `issues`"}
      absent: [a]
    a pull request has three types:
      github: {event_name: pull_request_target, event: {action: closed}}
      expect: {reason: "the action is `closed`, and without `types`, only `opened`, `synchronize`, `reopened` count"}
    other events have all types:
      github: {event_name: issues, event: {action: closed}}
      expect: {status: completed}
    a message skips a push:
      github: {event: {head_commit: {message: "Mend a typo\n\n[skip actions]"}}}
      expect: {status: skipped, reason: "the commit's message holds `[skip actions]`"}
    a message skips nothing else:
      github: {event_name: issues, event: {head_commit: {message: "[skip ci]"}}}
      expect: {status: completed}
    the event's name is required: {github: {event_name: null}, misfit: "`github.event_name` must be given"}
    a root is misspelt: {roots: {var: {}}, misfit: "did you mean `vars`?"}
    a root is the run's own: {roots: {needs: {}}, misfit: "the root `needs` cannot be given"}
    a root is no map: {roots: {vars: 1}, misfit: "the root `vars` must be a map"}
    a push has no inputs: {inputs: {a: 1}, misfit: "`push` has no input `a`"}

- workflow: |
    on:
      push: {branches: [main, "release/**", "!release/**-alpha", release/keep-alpha], paths: ["src/**", "!**.md"]}
      pull_request: {types: [labeled], branches-ignore: ["wip/*"], paths-ignore: ["docs/**"]}
      workflow_run: {workflows: [Build], types: completed, branches: [main]}
      merge_group: {branches: [main]}
    jobs: {a: {runs-on: linux, steps: [{run: x}]}}
  runs:
    every filter passes: {changed: [README.md, src/a.rs], expect: {status: completed}}
    the first filter that fails is named:
      github: {ref: refs/heads/other}
      expect: {status: skipped, reason: the branch `other` matches nothing in `branches`}
    the last pattern that matches decides:
      github: {ref: refs/heads/release/1-alpha}
      expect: {reason: the branch `release/1-alpha` matches `!release/**-alpha` in `branches`}
    a later pattern selects again:
      github: {ref: refs/heads/release/keep-alpha}
      changed: [src/a.rs]
      expect: {status: completed}
    only the other kind has a filter:
      github: {ref: refs/tags/main}
      expect: {reason: "`main` is a tag, and `push` has only `branches`"}
    no file is selected: {changed: [src/a.md, b.rs], expect: {reason: "`paths` selects none of the changed files"}}
    no file has changed: {changed: [], expect: {status: skipped}}
    a filter of paths needs the files: {misfit: "`paths` needs `changed`"}
    types replace the usual ones:
      github: {event_name: pull_request}
      expect: {reason: "the action is `opened`, and `types` has only `labeled`"}
    an ignored base branch:
      github: {event_name: pull_request, base_ref: wip/a, event: {action: labeled}}
      expect: {reason: the branch `wip/a` matches `wip/*` in `branches-ignore`}
    every file is ignored:
      github: &labeled {event_name: pull_request, base_ref: wip/a/b, event: {action: labeled}}
      changed: [docs/a, docs/b/c]
      expect: {reason: "`paths-ignore` selects every changed file"}
    one file is not ignored: {github: *labeled, changed: [docs/a, b], expect: {status: completed}}
    a workflow has run:
      github: {event_name: workflow_run, event: {action: completed, workflow_run: {name: Build, head_branch: main}}}
      expect: {status: completed}
    another workflow has run:
      github: {event_name: workflow_run, event: {action: completed, workflow_run: {name: Lint}}}
      expect: {reason: "the workflow that ran is `Lint`, and `workflows` has only `Build`"}
    a workflow has run on another branch:
      github: {event_name: workflow_run, event: {action: completed, workflow_run: {name: Build, head_branch: x}}}
      expect: {reason: the branch `x` matches nothing in `branches`}
    an action is lacking:
      github: {event_name: workflow_run}
      expect: {reason: "`github.event.action` is not given, and `types` has only `completed`"}
    a merge group:
      github: {event_name: merge_group, event: {merge_group: {base_ref: refs/heads/main}}}
      expect: {status: completed}

- workflow: |
    on: {push: {tags-ignore: ["*-rc"], paths: [src]}}
    jobs: {a: {runs-on: linux, steps: [{run: x}]}}
  runs:
    a tag needs no changed files: {github: {ref: refs/tags/v1}, expect: {status: completed}}
    an ignored tag: {github: {ref: refs/tags/v1-rc}, expect: {status: skipped}}
    a branch where only tags have a filter: {says: "`main` is a branch, and `push` has only `tags-ignore`"}

- workflow: |
    on:
      workflow_dispatch:
        inputs:
          name: {required: true}
          flag: {type: boolean}
          count: {type: number, default: 3}
          level: {type: choice, options: [low, high], required: true, default: low}
          note: {}
      workflow_call:
        inputs:
          count: {type: number}
          label: {type: string, default: "${{ github.ref_name }}"}
        outputs:
          seen: {value: "${{ jobs.a.outputs.seen }}"}
    jobs:
      a:
        runs-on: linux
        outputs: {seen: "${{ inputs.count }} ${{ inputs.label }}"}
        strategy: {matrix: {include: [{typed: "${{ inputs }}", text: "${{ github.event.inputs }}"}]}}
        steps: [{run: x}]
  runs:
    a form gives text and booleans:
      github: &dispatch {event_name: workflow_dispatch}
      inputs: {NAME: 5}
      expect:
        steps:
          a:
            matrix:
              - typed: {name: "5", flag: false, count: "3", level: low, note: ""}
                text: {name: "5", flag: "false", count: "3", level: low, note: ""}
    an undeclared input: {github: *dispatch, inputs: {name: a, flags: true}, misfit: "did you mean `flag`?"}
    an absent input: {github: *dispatch, misfit: "the input `name` is required"}
    a value outside the options: {github: *dispatch, inputs: {name: a, level: mid}, misfit: "one of `low`, `high`"}
    a value of the wrong type: {github: *dispatch, inputs: {name: a, flag: maybe}, misfit: must be a boolean}
    a reusable workflow by itself:
      github: {event_name: workflow_call}
      inputs: {count: 2}
      expect: {output: {seen: 2 main}, steps: {a: {matrix: [{typed: {count: 2}, text: null}]}}}
