# The steps of one job, and secrets.
- workflow: |
    on: push
    env: {A: workflow, B: workflow, C: workflow, N: 3.10}
    jobs:
      a:
        runs-on: ${{ vars.OS || 'linux' }}
        env: {B: job, C: job}
        steps:
          - {id: first, run: "${{ env.A }} ${{ env.B }}"}
          - {name: Own v1.2, env: {A: step, D: "${{ env.A }}"}, if: env.A == 'step', run: "${{ env.D }} ${{ env.C }}"}
          - {name: Twin, uses: acme/x@v1, with: {number: 1, text: "${{ env.A }}"}}
          - {name: Twin, env: "${{ fromJSON('{\"E\": true}') }}", run: "${{ env.E }} [${{ env.a }}]"}
  runs:
    variables are laid over each other:
      results: {a.FIRST: {env: {C: 5}}}
      expect:
        steps:
          a.first: {params: {run: workflow job, env: {N: "3.1"}}, output: {}}
          a.Own v1.2: {id: a.1, params: {run: workflow 5, env: {A: step, B: job, C: "5", D: workflow}}}
          a.2: {params: {with: {number: "1", text: workflow}}}
          a.3: {params: {run: "true []"}}
    a failed step still sets variables:
      results: {a.Own v1.2: {error: x, env: {A: set}}}
      expect: {steps: {a.1: {status: failed}, a.2: {status: skipped, reason: "`a.1` failed before it"}}}
    Windows ignores the case of variables:
      roots: {vars: {OS: windows}}
      results: {a.first: {env: {a: lower}}}
      expect: {steps: {a.2: {params: {with: {text: lower}}}, a.3: {params: {run: "true [lower]"}}}}
    a name that two steps have: {results: {a.Twin: {}}, misfit: "write one of `2`, `3`"}
    a step that is named twice: {results: {a.1: {}, a.Own v1.2: {}}, misfit: is the same step as `a.1`}
    a step without its job: {results: {first: {}}, misfit: "did you mean `a.first`?"}
    outputs are a map: {results: {a.first: {output: 1}}, misfit: no map}

- workflow: |
    on: push
    jobs:
      env: {runs-on: linux, steps: [{if: false, continue-on-error: true, env: {A: "${{ fromJSON('{') }}"}, run: x}]}
      if: {runs-on: linux, steps: [{if: "fromJSON('{')", continue-on-error: true, run: x}]}
      run: {runs-on: linux, steps: [{continue-on-error: true, run: "${{ fromJSON('{') }}"}]}
      folder: {runs-on: linux, steps: [{working-directory: "${{ fromJSON('{') }}", run: x}]}
      lazy: {runs-on: linux, steps: [{continue-on-error: "${{ 'true' || 0 }}", run: x}]}
      context:
        runs-on: linux
        steps:
          - {id: skipped, if: false, run: x}
          - {id: broken, run: x}
          - {if: always(), run: "${{ job.status }} ${{ join(steps.*.conclusion) }} ${{ toJSON(steps.skipped.outputs) }}"}
      groups:
        runs-on: linux
        steps:
          - {id: server, run: x, background: true}
          - parallel: [{id: left, run: x}, {run: "${{ steps.left.outcome }}"}]
          - {wait: server}
          - {run: "${{ hashFiles('a', 'b') }}"}
  runs:
    errors and continue-on-error:
      roots: {hashFiles: {"a,b": abc}}
      results: {context.broken: {error: x}}
      expect:
        steps:
          env.0: {status: failed}
          if.0: {status: failed}
          run: {status: completed, outcome: completed}
          run.0: {status: completed, outcome: failed}
          folder.0: {status: failed}
          lazy.0: {status: completed}
          context.2: {params: {run: "failure skipped,failure {}"}}
          groups.1.1: {params: {run: success}}
          groups.2: {status: completed}
          groups.3: {params: {run: abc}}
    continue-on-error must be a boolean once it is evaluated:
      results: {lazy.0: {error: x}}
      expect: {steps: {lazy.0: {status: failed, error: {code: type}}}}

- workflow: |
    on: push
    env: {TOKEN: "${{ secrets.TOKEN }}", PIN: "${{ secrets.PIN }}", MODE: public}
    jobs:
      a:
        runs-on: linux
        outputs: {whole: "a ${{ secrets.PIN }}", empty: "${{ env.NONE }}", echoed: "${{ steps.s.outputs.echo }}", plain: "${{ env.MODE }}"}
        steps:
          - {id: s, if: env.PIN != 'x' && env.MODE == 'public', run: "${{ env.MODE }}", env: {GH: "${{ github.token }}"}}
          - {run: "${{ env.PIN }}"}
          - {run: "${{ toJSON(env) }}"}
      b: {needs: a, runs-on: linux, steps: [{run: "${{ toJSON(needs.a.outputs) }}"}]}
  runs:
    secrets are masked wherever they go, and env is not:
      github: {token: ghs_abcdefgh}
      roots: {secrets: {TOKEN: sk-hunter2, PIN: q7z}}
      results: {a.s: {output: {echo: it is sk-hunter2}, error: "bad sk-hunter2"}}
      hides: [sk-hunter2, q7z, ghs_abcdefgh]
      says: '"MODE":"public"'
    outputs that are empty or hold a secret are dropped:
      roots: {secrets: {TOKEN: sk-hunter2, PIN: q7z}}
      results: {a.s: {output: {echo: it is sk-hunter2}}}
      expect: {steps: {b.0: {params: {run: "{\n  \"plain\": \"public\"\n}"}}}}
      hides: [sk-hunter2, q7z]
