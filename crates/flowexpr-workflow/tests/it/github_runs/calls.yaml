# Local workflows and composite actions.
- workflow: |
    on: push
    env: {MODE: caller}
    jobs:
      skipped: {if: false, runs-on: linux, steps: [{run: x}]}
      call:
        needs: skipped
        if: ${{ !cancelled() || vars.SPARE }}
        strategy: {matrix: {n: [1, 2]}}
        uses: ./ci/called.yml
        with: {label: "${{ matrix.n }}", flag: "${{ fromJSON(vars.FLAG || 'true') }}"}
        secrets: {given: "${{ secrets.A }}"}
      heir: {uses: $/ci/called.yml, secrets: inherit, with: {flag: true}}
      idle: {uses: ./ci/called.yml}
      remote: {uses: acme/x/.github/workflows/y.yml@v1, with: {n: 1}}
      use:
        needs: [call, remote, idle]
        if: always()
        runs-on: linux
        steps: [{run: "${{ needs.call.outputs.seen }} [${{ needs.remote.outputs.x }}] ${{ needs.idle.result }}"}]
  files:
    ci/called.yml: |
      on:
        workflow_call:
          inputs:
            label: {type: string, default: none}
            flag: {type: boolean}
            count: {type: number}
            note: {type: string}
          secrets: {given: {}}
          outputs:
            seen: {value: "${{ jobs.first.outputs.seen }}"}
      jobs:
        first:
          if: inputs.flag
          runs-on: linux
          outputs: {seen: "${{ inputs.label }}"}
          steps:
            - run: "[${{ env.MODE }}] ${{ vars.V }} ${{ github.job }} ${{ toJSON(matrix) }}"
            - run: "${{ secrets.given }},${{ secrets.A }},${{ secrets.GITHUB_TOKEN }}"
        second: {needs: first, runs-on: linux, steps: [{run: "${{ fromJSON(vars.JSON || '1') }}"}]}
  runs:
    a called workflow has its own ancestors, variables and secrets:
      roots: {vars: {V: v}, secrets: {A: aa1, GITHUB_TOKEN: tt1}}
      expect:
        status: completed
        steps:
          call[1]: {params: {with: {label: "2", flag: true, count: 0, note: ""}}}
          call[0].first.0: {params: {run: "[] v first null"}}
          call[0].first.1: {params: {run: "aa1,,tt1"}}
          call[1].second: {status: completed}
          heir: {params: {with: {label: none}}}
          heir.first.1: {params: {run: ",aa1,tt1"}}
          idle: {status: skipped}
          use.0: {params: {run: "2 [] skipped"}}
      hides: [aa1, tt1]
    a failed job fails the call:
      results: {"call[1].first.0": {error: x}}
      expect: {steps: {call: {status: failed}, "call[0]": {status: completed}, "call[1].second": {status: skipped}}}
    an input of the wrong type fails the call:
      roots: {vars: {FLAG: '"true"'}}
      expect: {steps: {call: {status: failed, error: {code: type, path: jobs.call.with.flag}}}}
    an error names the called file:
      roots: {vars: {JSON: "{"}}
      expect: {error: {step: "call[0].second.0", file: ci/called.yml, path: "jobs.second.steps[0].run"}}
    a call with a result is not walked:
      results: {call: {output: {seen: given}}, remote: {output: {x: 1}}, idle: {error: x}}
      expect: {steps: {use.0: {params: {run: "given [1] failure"}}}}
      absent: ["call[0].first"]
    a cancellation stops the call:
      results: {call.first.0: {cancel: true}}
      expect: {steps: {call: {status: cancelled}, "call[0].second": {status: cancelled}, "call[1]": {status: cancelled}}}
    a call whose if still holds goes on:
      roots: {vars: {SPARE: "yes"}}
      results: {call.first.0: {cancel: true}}
      expect: {status: cancelled, steps: {call: {status: completed}, "call[1].second": {status: completed}, heir: {status: cancelled}}}

- workflow: |
    on: push
    jobs:
      a:
        runs-on: linux
        steps:
          - {id: before, run: x}
          - {id: setup, if: "!cancelled()", uses: ./setup, with: {GIVEN: 1, token: "${{ secrets.PIN }}"}, env: {OWN: caller}}
          - {if: always(), run: "${{ steps.setup.outputs.path }} ${{ env.SET }} [${{ env.OWN }}] [${{ steps.inner.outcome }}]"}
          - {id: node, uses: ./node}
          - {id: absent, uses: ./checked-out-later}
      b: {runs-on: linux, steps: [{if: vars.LOOP, uses: ./loop}, {if: vars.BROKEN, uses: ./broken}]}
      c: {runs-on: linux, steps: [{if: vars.LIST, id: s, uses: ./setup}, {if: vars.LIST, run: "${{ fromJSON(steps.s.outputs.path) }}"}]}
  files:
    setup/action.yaml: |
      inputs: {given: {default: no}, fallback: {default: "${{ runner.os }}"}, needed: {required: true}, token: {}}
      outputs: {path: {value: "${{ steps.inner.outputs.path }}"}}
      runs:
        using: composite
        steps:
          - id: inner
            shell: bash
            run: ${{ inputs.given }} ${{ inputs.fallback }} [${{ inputs.needed }}] ${{ env.OWN }} [${{ steps.before.outcome }}] ${{ job.status }}
          - {if: failure(), shell: bash, run: "${{ env.SET }} ${{ job.status }}"}
          - {if: cancelled(), shell: bash, run: x}
          - {if: always(), shell: bash, run: "${{ inputs.token }}"}
    node/action.yml: "runs: {using: node20, main: index.js}"
    loop/action.yml: "runs: {using: composite, steps: [{uses: ./loop}]}"
    broken/action.yml: "runs: {using: composite, steps: [{shell: bash, run: '${{ secrets.A }}'}]}"
  runs:
    an action has its own steps and shares the variables:
      roots: {secrets: {PIN: q7z}}
      results: {a.setup.inner: {output: {path: /opt}, env: {SET: inside}}}
      expect:
        status: completed
        steps:
          a.setup: {output: {path: /opt}}
          a.setup.inner: {params: {run: "1 Linux [] caller [] success"}}
          a.2: {params: {run: "/opt inside [] []"}}
          a.node: {status: completed}
          a.absent: {status: completed}
      hides: [q7z]
    its status starts as success:
      results: {a.before: {error: x}, a.setup.inner: {}}
      expect: {steps: {a.setup: {status: completed}, a.setup.inner: {params: {run: "1 Linux [] caller [] failure"}}, a.setup.1: {status: skipped}}}
    its status ends as the step's outcome, with its outputs:
      results: {a.setup.inner: {error: x, output: {path: /half}, env: {SET: inside}}}
      expect: {steps: {a: {status: failed}, a.setup: {status: failed, output: {path: /half}}, a.setup.1: {params: {run: inside success}}}}
    a cancellation inside it:
      results: {a.setup.inner: {cancel: true}}
      expect: {steps: {a.setup: {status: cancelled}, a.setup.inner: {status: cancelled}, a.setup.2: {status: completed}}}
    its own reads need a result: {lack: "`a.setup.inner` runs and its outputs are read"}
    an action with a result is not walked:
      results: {a.setup: {output: {path: given}}}
      expect: {steps: {a.2: {params: {run: "given  [] []"}}}}
      absent: [a.setup.inner]
    calls are walked ten deep:
      roots: {vars: {LOOP: "yes"}}
      results: {a.setup: {}}
      expect: {error: {code: limit, step: b.0.0.0.0.0.0.0.0.0.0.0}}
    an action with an error fails its step:
      roots: {vars: {BROKEN: "yes"}}
      results: {a.setup: {}}
      expect: {error: {code: unavailable, step: b.1, file: broken/action.yml}}
    an error names the output to give:
      roots: {vars: {LIST: "yes"}}
      results: {a.setup: {}, c.s.inner: {}}
      says: "`steps.s.outputs.path` is empty, so give the output `c.s.inner.path` a value"
