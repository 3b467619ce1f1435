# Which jobs run, and their matrices.
- workflow: |
    on: push
    jobs:
      last: {needs: [build, other], runs-on: linux, steps: [{run: "${{ join(needs.*.result) }} [${{ needs.lint.result }}]"}]}
      lint: {if: vars.LINT != 'no', runs-on: linux, steps: [{run: x}]}
      build: {needs: lint, runs-on: linux, steps: [{run: x}]}
      other: {runs-on: linux, steps: [{run: x}]}
      through: {needs: build, if: always(), runs-on: linux, steps: [{run: x}]}
      after: {needs: through, runs-on: linux, steps: [{run: x}]}
      alert: {needs: through, if: failure(), runs-on: linux, steps: [{run: x}]}
      named: {needs: [build, other], if: success('other') && !failure('other'), runs-on: linux, steps: [{run: x}]}
      blamed: {needs: [lint, other], if: "failure('other', 'LINT')", runs-on: linux, steps: [{run: x}]}
  runs:
    needs has the direct needs:
      expect: {status: completed, steps: {last.0: {params: {run: "success,success []"}}, alert: {status: skipped}}}
    a skip passes through a job that always runs:
      roots: {vars: {LINT: "no"}}
      expect:
        status: completed
        steps:
          lint: {status: skipped, outcome: skipped, reason: "`vars.LINT != 'no'` is false: `vars.LINT` is \"no\""}
          build: {reason: "`lint`, which it needs, was skipped"}
          last: {reason: "`lint`, which `build` needs, was skipped"}
          through: {status: completed}
          after: {status: skipped, reason: "`lint`, which `build` needs, was skipped"}
          alert: {status: skipped, reason: "`failure()` is false"}
          named: {status: completed}
      absent: [lint.0]
    a failure is seen by every descendant:
      results: {lint.0: {error: exit 2}}
      expect:
        status: failed
        error: {step: lint.0, message: exit 2}
        steps: {lint: {reason: "`lint.0` failed"}, alert: {status: completed}, named: {status: completed}, blamed: {status: completed}}
    a failure is blamed before a skip:
      roots: {vars: {LINT: "no"}}
      results: {other.0: {error: x}}
      expect: {steps: {last: {reason: "`other`, which it needs, failed"}, named: {status: skipped}}}
    the first job in the file whose needs have ended is next:
      results: {other.0: {cancel: true}}
      expect: {steps: {build: {status: completed}, last: {status: cancelled}}}
    a job takes no result: {results: {lint: {error: x}}, misfit: "such as `lint.0`"}
    a misspelt job: {results: {lnit.0: {error: x}}, misfit: "did you mean `lint`?"}
    a leg of a job without a matrix: {results: {"lint[0].0": {error: x}}, misfit: has no matrix}
    a list for a step that runs once: {results: {lint.0: [{}, {}]}, misfit: more results than it can have runs}

- workflow: |
    on: push
    jobs:
      if: {if: fromJSON(vars.NONE), runs-on: linux, steps: [{run: x}]}
      name: {name: "${{ fromJSON('[]') }}", runs-on: linux, steps: [{run: x}]}
      timeout: {timeout-minutes: "${{ '5' || 0 }}", runs-on: linux, steps: [{run: x}]}
      tolerance: {continue-on-error: "${{ vars.NONE }}", runs-on: linux, steps: [{run: x}]}
      container: {container: {image: "${{ fromJSON('{') }}"}, runs-on: linux, steps: [{run: x}]}
      fast: {strategy: {fail-fast: "${{ vars.NONE }}", matrix: {a: [1]}}, runs-on: linux, steps: [{run: x}]}
      url: {environment: {name: a, url: "${{ fromJSON('{') }}"}, runs-on: linux, steps: [{run: x}]}
      output: {outputs: {a: "${{ fromJSON('{}') }}"}, runs-on: linux, steps: [{run: x}]}
      unreached: {if: false, strategy: {matrix: "${{ fromJSON('{') }}"}, runs-on: linux, steps: [{run: x}]}
  runs:
    an error in a job's own field fails it:
      expect:
        steps:
          if: {status: failed, error: {code: argument, path: jobs.if.if}}
          name: {status: failed, error: {code: type}}
          timeout: {status: failed, error: {code: type}}
          tolerance: {status: failed, error: {code: type}}
          container: {status: failed}
          fast: {status: failed, error: {code: type, path: jobs.fast.strategy.fail-fast}}
          url: {status: failed}
          url.0: {status: completed}
          output: {status: failed}
          unreached: {status: skipped}
      absent: [name.0, container.0, "fast[0]"]
      says: "`vars.NONE` is empty, so give it a value"

- workflow: |
    on: push
    jobs:
      test:
        name: Test ${{ matrix.n }}
        runs-on: [self-hosted, "${{ matrix.os }}"]
        continue-on-error: ${{ matrix.n == 0 }}
        strategy: {matrix: {include: [{n: 0, os: WINDOWS-x}, {n: 1, os: macos-14}, {n: 2, os: arm}, {n: 3, os: arm}]}}
        outputs: {last: "${{ steps.s.outputs.value }}", token: "x${{ steps.s.outputs.token }}"}
        steps:
          - id: s
            if: matrix.n != 1
            run: ${{ runner.os }} ${{ strategy.job-index }}/${{ strategy.job-total }} ${{ strategy.max-parallel }} ${{ strategy.fail-fast }}
      next: {needs: test, if: always(), runs-on: {group: windows, labels: macos}, steps: [{run: "${{ runner.os }} ${{ needs.test.result }}"}]}
  runs:
    a list has a result for each leg in which the step runs:
      results: {test.s: [{output: {value: a}}, {output: {value: 2}}, {output: {}}]}
      expect:
        steps:
          test: {output: {last: "2"}}
          test[0]: {params: {name: Test 0, runs-on: [self-hosted, WINDOWS-x]}, output: {last: a}}
          test.s: [{params: {run: Windows 0/4 4 true}}, {status: skipped}, {output: {value: "2"}}, {params: {run: Linux 3/4 4 true}}]
          next.0: {params: {run: macOS success}}
    a leg's own result wins, and the list keeps its positions:
      results: {test.s: [{output: {value: a}}, {output: {value: b}}, {output: {value: c}}], "test[2].s": {output: {value: own}}}
      expect: {steps: {"test[2]": {output: {last: own}}, "test[3]": {output: {last: c}}}}
    a list runs out: {results: {test.s: [{}]}, lack: no result for its run number 2}
    a step whose outputs are read needs a result: {lack: "`test.s` runs and its outputs are read"}
    a tolerated leg counts as completed:
      results: {test.s: {}, "test[0].s": {error: x}}
      expect:
        status: completed
        steps: {test: {status: completed, outcome: failed}, "test[0]": {status: completed, outcome: failed}, next.0: {params: {run: macOS success}}}
    a failed leg cancels the later ones, and keeps its outputs:
      results: {test.s: {error: x}, "test[2].s": {error: y, output: {value: kept}}}
      expect:
        error: {step: "test[2].s"}
        steps: {test: {status: failed, output: {last: kept}}, "test[3]": {status: cancelled}, next.0: {params: {run: macOS failure}}}
      absent: ["test[3].s"]
    the system may be given:
      roots: {runner: {os: Plan9}}
      results: {test.s: {}}
      expect: {steps: {next.0: {params: {run: Plan9 success}}}}

- workflow: |
    on: push
    jobs:
      a:
        runs-on: linux
        strategy: ${{ fromJSON(vars.STRATEGY) }}
        steps: [{run: "${{ toJSON(matrix) }} ${{ strategy.job-total }} ${{ strategy.max-parallel }}"}]
  runs:
    the last axis varies fastest, and exclude is loose and partial:
      strategy: {matrix: {a: [1, 2], B: [{x: 1, y: 2}, {x: 2}], exclude: [{A: "2", b: {X: true}}]}}
      expect: {steps: {a: {matrix: [{a: 1, B: {x: 1, y: 2}}, {a: 1, B: {x: 2}}, {a: 2, B: {x: 2}}]}}}
    an excluded leg may be included again, and is not extended:
      strategy: {matrix: {a: [1, 2], exclude: [{a: 2}], include: [{a: 2, b: 1}, {c: 1}, {C: 2}]}}
      expect: {steps: {a: {matrix: [{a: 1, c: 2}, {a: 2, b: 1}]}}}
    no legs are left:
      strategy: {matrix: {a: [1], exclude: [{a: 1}]}, max-parallel: 0}
      expect: {steps: {a: {matrix: null}, a.0: {params: {run: null 1 1}}}}
    there is no matrix:
      strategy: {max-parallel: 4}
      expect: {steps: {a.0: {params: {run: null 1 4}}}}
    exclusions may leave few of a huge product:
      strategy:
        matrix: {a: &two [0, 1], b: *two, c: *two, d: *two, e: *two, f: *two, g: *two, h: *two, i: *two, j: *two, exclude: [{a: 0}, {j: 0}]}
      expect: {status: completed, steps: {"a[255]": {status: completed}}}
    one leg too many:
      strategy: {matrix: {a: *two, b: *two, c: *two, d: *two, e: *two, f: *two, g: *two, h: *two, include: [{a: 2}]}}
      says: at most 256 legs
    an empty matrix: {strategy: {matrix: {include: []}}, says: needs an axis or an `include` entry}
    an axis that is no list: {strategy: {matrix: {a: 1}}, says: the axis `a` must be a list}
    an empty entry: {strategy: {matrix: {include: [{}]}}, says: must be a map with members}
    an unknown key in exclude: {strategy: {matrix: {os: [a], exclude: [{so: a}]}}, says: "`so`, which is no axis"}
    max-parallel must be a number: {strategy: {max-parallel: "2"}, expect: {error: {code: type}}}

- workflow: |
    on: push
    jobs:
      a:
        if: vars.SPARE || success()
        runs-on: linux
        strategy: {matrix: {n: [0, 1]}}
        outputs: {status: "${{ job.status }}"}
        steps:
          - {run: x}
          - {run: x, if: always()}
          - {run: x, if: failure()}
          - {run: x, if: always()}
      plain: {runs-on: linux, steps: [{run: x}]}
      tidy: {needs: a, if: cancelled(), runs-on: linux, steps: [{run: "${{ job.status }} ${{ needs.a.result }}"}, {run: x, if: cancelled()}]}
  runs:
    later legs and jobs are cancelled:
      results: {a.0: {cancel: true}}
      expect:
        status: cancelled
        steps:
          a: {status: cancelled, output: {status: cancelled}}
          a[0].0: {status: cancelled}
          a[1]: {status: cancelled}
          plain: {status: cancelled}
          tidy.0: {params: {run: success cancelled}}
          tidy.1: {status: skipped}
      absent: ["a[1].0", plain.0]
    a job whose if still holds goes on:
      roots: {vars: {SPARE: "yes"}}
      results: {a.0: {cancel: true}}
      expect: {status: cancelled, steps: {a: {status: completed}, "a[1].0": {status: completed}, plain: {status: cancelled}}}
    a step whose if still holds goes on, and the job stays cancelled:
      results: {a.0: {error: x}, a.1: {cancel: true}, a.3: {error: y}}
      expect: {status: cancelled, steps: {a: {status: cancelled}, "a[0].1": {status: completed}, "a[0].2": {status: skipped}}}
