# Every schema that `flowexpr schema` prints is one of these definitions, with those that it refers to.
# The flow documents keep to the keywords that models understand best, and leave finer rules to `check`.

flow:
  title: flowexpr workflow
  description: A flow document of either version.
  if: {properties: {flow: {const: 1}}, required: [flow]}
  then: {$ref: "#/$defs/flow-1"}
  else: {$ref: "#/$defs/flow-2"}

flow-2:
  title: flowexpr workflow, version 2
  description: >-
    A workflow with groups, loops, retries and failure handlers. A string in a template may hold expressions in
    {{ }}, which read inputs.NAME, steps.ID.output, steps.ID.status, steps.ID.error, item, loop and attempt.
  type: object
  properties:
    flow: {description: The version of the document., type: integer, enum: [2]}
    name: &name {description: A name for people. It is plain text., type: string}
    description: &description {description: A description for people. It is plain text., type: string}
    inputs: &inputs
      description: The type of each input of a run.
      type: object
      additionalProperties: {$ref: "#/$defs/type"}
    defaults: &defaults
      description: Plain values, not templates, for the inputs that a run does not give.
      type: object
    steps: {description: The steps., type: array, items: {$ref: "#/$defs/step"}}
    outputs: &outputs {description: A template for the result of the run. It sees the steps of the top list.}
  patternProperties:
    ^x-: {description: Data of your own. It is no template.}
  required: [flow]
  additionalProperties: false

step:
  description: A task for the host, a group of steps, a computed value or a failure.
  anyOf:
    - $ref: "#/$defs/task"
    - $ref: "#/$defs/group"
    - $ref: "#/$defs/value-step"
    - $ref: "#/$defs/fail-step"

x-any-step: &any-step
  id: {$ref: "#/$defs/id"}
  name: *name
  description: *description
  needs: {$ref: "#/$defs/needs"}
  when: {$ref: "#/$defs/when"}
  for_each: {$ref: "#/$defs/for_each"}
  as: {$ref: "#/$defs/as"}
  concurrency: {$ref: "#/$defs/concurrency"}
  repeat: {$ref: "#/$defs/repeat"}
  on_error: {$ref: "#/$defs/on_error"}
  output: {$ref: "#/$defs/output"}

task:
  description: A step that goes to the host. It has at least one of the host's keys, which are its parameters.
  type: object
  properties:
    <<: *any-step
    uses: {description: The name of the host's task.}
    with: {description: A template for the arguments of the task.}
    run: {description: A template for a command. Pass each value in it through shell_quote.}
    env: {description: A template for the task's environment variables.}
    timeout: {description: "A template for how long the host lets the task take, such as 30s."}
    retry: {$ref: "#/$defs/retry"}
  patternProperties:
    ^x-: {description: A template for a further parameter.}
  required: [id]
  additionalProperties: false

group:
  description: A step that runs a list of steps, which are hidden from those outside it.
  type: object
  properties:
    <<: *any-step
    steps: {description: The steps of the group., type: array, items: {$ref: "#/$defs/step"}, minItems: 1}
    value: {description: A template for the group's output. It sees the steps of the group.}
  required: [id, steps]
  additionalProperties: false

value-step:
  description: A step that computes its output without the host.
  type: object
  properties:
    <<: *any-step
    value: {description: A template for the step's output.}
  required: [id, value]
  additionalProperties: false

fail-step:
  description: A step that fails.
  type: object
  properties:
    <<: *any-step
    fail: {description: A template for the reason., type: string}
  required: [id, fail]
  additionalProperties: false

id:
  description: The step's id, which is unique in the whole file.
  type: string
  pattern: ^[A-Za-z_][A-Za-z0-9_-]*$
needs:
  description: >-
    The ids of earlier steps of the same list. The step waits for these, and can read only these and what they need.
    Without this key it waits for all the steps above it.
  type: array
  items: {type: string}
when:
  description: A condition, such as steps.rate.output.score > 0.8. If it is false, the step is skipped.
  type: [string, boolean]
for_each:
  description: >-
    A list, or a template that gives one, such as "{{ inputs.urls }}". The step runs for each element, which it reads
    as item, and its output is the list of the results.
  type: [string, array]
as:
  description: With for_each, a name for the element in place of item.
  type: string
  pattern: ^[A-Za-z_][A-Za-z0-9_]*$
concurrency:
  description: With for_each, how many items may be open at once. With 1, the step stops at the first failure.
  type: integer
  minimum: 1
repeat:
  description: Runs the step in rounds, which read loop.round and loop.previous. The output is the last round's.
  type: object
  properties:
    until:
      description: The condition that ends the loop. It sees this round's output, and the steps of a group.
      type: [string, boolean]
    max:
      description: The step fails if the condition is still false after this many rounds.
      type: integer
      minimum: 1
      maximum: 10000
  required: [until, max]
  additionalProperties: false
retry:
  description: Tries the task again if it fails or its output does not fit. It then reads attempt.number and attempt.error.
  type: object
  properties:
    max: {description: The number of attempts in all., type: integer, minimum: 1, maximum: 100}
    when: {description: A condition that must hold for a further attempt., type: [string, boolean]}
    delay: {description: "A template for the duration to wait before a further attempt, such as 30s.", type: string}
  required: [max]
  additionalProperties: false
on_error:
  description: With continue, later steps run after a failure, and can read the status "failed" and the error.
  type: string
  enum: [fail, continue]
output:
  description: The type of the output of one attempt, round or item. It is a type expression or a JSON Schema.
  type: [string, object]
type:
  description: >-
    A JSON Schema, or a type expression: string, int, float, bool, timestamp, duration, file, json, enum[a, b], list[T]
    or map[string, T]. In YAML a type expression is written in quotes.
  type: [string, object]

flow-1:
  title: flowexpr workflow, version 1
  description: A workflow whose steps run in a row. Keys that are not listed here belong to the host.
  type: object
  properties:
    flow: {description: The version of the document., type: integer, enum: [1]}
    inputs: *inputs
    defaults: *defaults
    steps:
      description: The steps, which run in this order.
      type: array
      items:
        description: A task for the host. Its other keys are templates for its parameters.
        type: object
        properties:
          id: {description: "The step's id, which is unique in the file.", type: string}
          when: {$ref: "#/$defs/when"}
          for_each: {$ref: "#/$defs/for_each"}
          output: {$ref: "#/$defs/output"}
        required: [id]
    outputs: *outputs
  required: [flow]

scenario:
  title: flowexpr scenario
  description: What a dry run starts from, what its steps give, and what is expected of it.
  type: object
  properties:
    workflow: {description: "The workflow's file, relative to the scenario.", type: string}
    cell: {description: "For an algal organism, the id of the cell to run.", type: string}
    inputs: {description: The input of the run.}
    roots: {description: "Other roots that the host supplies, such as env.", type: [object, "null"]}
    changed: {description: "For a GitHub workflow, the files that the event has changed.", type: [array, "null"], items: {type: string}}
    results:
      description: The results, each under the id of a step or of one task. That of a task wins.
      type: [object, "null"]
      additionalProperties:
        anyOf:
          - $ref: "#/$defs/result"
          - {description: A result for each run of the step., type: array, items: {$ref: "#/$defs/result"}}
    filters:
      description: Stubs for the filters of which the profile has only the signatures, each under the filter's name.
      type: [object, "null"]
      additionalProperties:
        anyOf:
          - $ref: "#/$defs/stub"
          - {description: The first stub that matches a call answers it., type: array, items: {$ref: "#/$defs/stub"}}
    expect:
      description: Any part of the run's report. A map needs only the keys that matter, and a list all its elements.
      type: [object, "null"]
      properties:
        status: {description: How the run ends., type: string, enum: [completed, failed, skipped, cancelled]}
        reason: {description: Why the event does not start a GitHub workflow., type: string}
        output: {description: The output of the run.}
        error: {$ref: "#/$defs/fault"}
        steps:
          description: The reports of steps, each under the id of a step, or of one item, round or attempt.
          type: [object, "null"]
          additionalProperties:
            anyOf:
              - $ref: "#/$defs/step-report"
              - {description: A report for each visit of the step., type: array, items: {$ref: "#/$defs/step-report"}}
      additionalProperties: false
  additionalProperties: false

result:
  description: The output of a task, or why it fails.
  type: object
  properties:
    output: {description: What the host hands back.}
    error: {description: Why the host fails the task., type: string}
    env: {description: The variables that a step of a GitHub workflow writes to GITHUB_ENV., type: [object, "null"]}
    cancel: {description: Whether the run of a GitHub workflow is cancelled during the step., type: boolean}
  additionalProperties: false
stub:
  description: The result of the calls that match.
  type: object
  properties:
    input: {description: "The value before the |. Without this key, any value matches."}
    args: {description: "The arguments. Without this key, any match.", type: array}
    output: {description: What the filter gives.}
    error: {description: Why the filter fails., type: string}
  oneOf: [{required: [output]}, {required: [error]}]
  additionalProperties: false
step-report:
  description: Any part of the report of a step.
  type: [object, "null"]
  properties:
    id: {description: "Its id, with its groups, items, rounds and visits.", type: string}
    status: {description: How the step ends., type: string, enum: [completed, skipped, failed, pending, cancelled]}
    outcome: {description: "In a GitHub workflow, its status before continue-on-error.", type: string, enum: [completed, skipped, failed, cancelled]}
    output: {description: "In a GitHub workflow, its outputs."}
    matrix: {description: The values of the legs of a job.}
    params: {description: Its resolved parameters.}
    delay: {description: "How long the host was to wait before this attempt, such as 30s.", type: string}
    reason: {description: "Why it was skipped, or why the run jumped from it.", type: string}
    next: {description: The step that the run jumped to., type: string}
    error: {$ref: "#/$defs/fault"}
  additionalProperties: false
fault:
  description: Why a step or the run failed.
  type: [object, "null"]
  properties:
    code: {description: "The kind of the fault, which is failed for the host's own failure.", type: string}
    message: {description: The cause., type: string}
    step: {description: The id of the step in which it arose., type: string}
    file: {description: "The local file that the faulty expression stands in, if that is not the workflow.", type: string}
    path: {description: Where the faulty expression stands in the file., type: string}
  additionalProperties: false

profile:
  title: flowexpr host profile
  description: What an engine adds to flowexpr, as its flowexpr.toml says it.
  type: object
  properties:
    roots: &roots
      description: The type of each root that the host supplies.
      type: object
      additionalProperties: {$ref: "#/$defs/type"}
    filters:
      description: The signature of each of the host's filters, under its name of the form namespace.name.
      type: object
      propertyNames: {pattern: '^[a-z][a-z0-9_]*\.[a-z][a-z0-9_]*$'}
      additionalProperties:
        type: object
        properties:
          input: {description: The type of the value before the |., $ref: "#/$defs/type"}
          args: {description: The type of each argument., type: array, items: {$ref: "#/$defs/type"}}
          returns: {description: The type of the result., $ref: "#/$defs/type"}
          doc: {description: Plain text that editors show., type: string}
        required: [input, returns]
        additionalProperties: false
    step_keys: {description: Further keys that a task of a flow document may have., <<: &strings {type: array, items: {type: string}}}
    uses:
      description: The tasks that a step may name in uses. Once any is listed, another name is an error.
      type: object
      additionalProperties:
        type: object
        properties:
          with: {description: The type of the step's with., $ref: "#/$defs/type"}
          output: {description: "The type of its output, unless the step declares one.", $ref: "#/$defs/type"}
        additionalProperties: false
    lemonade:
      description: What the host adds to lemonade recipes.
      type: object
      properties:
        ops: {description: The names of further ops., <<: *strings}
      additionalProperties: false
    allow: {description: The codes of warnings that are not reported., <<: *strings}
    limits:
      description: The limits of files and of their runs.
      type: object
      properties:
        fuel: {description: The work of one evaluation., <<: &count {type: integer, minimum: 0}}
        expression_bytes: {description: The length of one expression., <<: *count}
        nesting: {description: The open brackets and prefix operators in an expression., <<: *count}
        document_bytes: {description: The length of one template or file., <<: *count}
        document_nodes: {description: "The values in one template, schema or file.", <<: *count}
        depth: {description: "The depth of data, templates and types.", <<: *count}
        result_bytes: {description: The size of a result or of a run's report., <<: *count}
        pattern_bytes: {description: The length of one pattern., <<: *count}
        compiled_pattern_bytes: {description: The size of one compiled pattern., <<: *count}
        run_fuel: {description: The work of one whole run., <<: *count}
        run_bytes: {description: The size of the values that a run has built and still holds., <<: *count}
        tasks: {description: The tasks that one run hands to its host., <<: *count}
      additionalProperties: false
    formats:
      description: File formats of the host's own. The first whose globs match a file is used.
      type: array
      items:
        type: object
        properties:
          files: {description: "Globs, relative to the profile's folder.", <<: *strings}
          dialect: {description: The dialect of the expressions. The default is flow., type: string}
          conditions: {description: "The key paths of conditions, such as tasks[*].if.", <<: *strings}
          templates: {description: The key paths of templates., <<: *strings}
          step_ids: {description: The key paths of the ids of steps., <<: *strings}
          steps_root: {description: The root under which expressions read steps. The default is steps., type: string}
          roots: *roots
        required: [files]
        additionalProperties: false
  additionalProperties: false
