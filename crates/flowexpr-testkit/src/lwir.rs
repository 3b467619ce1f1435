//! Fills in what LWIR requires of every document, so that a test or an example need show only what it is about.

use serde_json::{Value, json};

/// Returns `document` with a valid value for each required member that it lacks.
pub fn completed(mut document: Value) -> Value {
    let header = json!({
        "apiVersion": "littleworkflow.dev/v0.1", "kind": "Workflow", "metadata": {"name": "demo"},
        "input": {"schema": true}, "output": {"schema": true}, "permissions": {"models": ["m"], "tools": ["t"]},
    });
    fill(&mut document, header);
    complete_steps(&mut document);
    document
}

fn complete_steps(owner: &mut Value) {
    for step in owner
        .get_mut("steps")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
    {
        let mut output = json!({"mode": "json", "schema": true});
        let with = match step["uses"].as_str() {
            Some("decision") => continue,
            Some("ai.generate") => json!({"model": "m"}),
            Some("tool.call") => json!({"tool": "t"}),
            Some("parallel") => {
                let properties =
                    json!({"itemKey": true, "status": true, "artifacts": true, "output": true});
                let items = json!({"required": ["itemKey", "status", "artifacts"], "properties": properties});
                output = json!({"mode": "array", "schema": {"items": items}});
                if let Some(fan_in) = step.pointer_mut("/with/fanIn") {
                    fill(fan_in, json!({"order": "input", "output": "array"}));
                }
                let most = step["with"]["maxBranches"].as_u64().unwrap_or(100);
                json!({
                    "cardinality": {"kind": "matches_items"}, "maxBranches": most, "maxConcurrency": most,
                    "failureMode": "fail_fast", "fanIn": {"order": "input", "output": "array"},
                })
            }
            _ => json!({}),
        };
        fill(step, json!({"with": with, "output": output}));
        step.get_mut("with")
            .into_iter()
            .for_each(|given| fill(given, with.clone()));
        complete_steps(step);
    }
}

/// Gives an object each member of `defaults` that it lacks.
fn fill(object: &mut Value, defaults: Value) {
    if let (Value::Object(object), Value::Object(defaults)) = (object, defaults) {
        for (key, value) in defaults {
            object.entry(key).or_insert(value);
        }
    }
}
