//! zen-expression: compiled bytecode on a reused VM, and a reused `Isolate` for compiling.

use std::hint::black_box;

use zen_expression::vm::VM;
use zen_expression::{Isolate, Scope, Variable, compile_expression};

use crate::case::{Case, Entry, Interface, reason};

pub const NAME: &str = "zen-expression";

pub fn enter(case: &Case, source: &str) -> Result<Entry, String> {
    let (expression, mut vm) = (compile_expression(source).map_err(reason)?, VM::new());
    let values = case.values()?;
    match case.interface() {
        Interface::Prepared => Entry::new(
            values.iter().map(|json| Scope::new(json.into())).collect(),
            #[inline(always)]
            move |scope, results| {
                let result = expression.evaluate_with_scope(scope, &mut vm);
                results.take(&result, Variable::to_value)
            },
        ),
        Interface::SerdeValue => Entry::new(values, move |value, results| {
            let result = expression.evaluate_with(value.into(), &mut vm);
            results.take(&result, Variable::to_value)
        }),
        Interface::JsonText | Interface::Preparing => {
            Entry::new(case.texts(), move |text, results| {
                let result = expression.evaluate_with(serde_json::from_str(text).unwrap(), &mut vm);
                results.take(&result, Variable::to_value)
            })
        }
        Interface::Uncompiled => {
            let (mut isolate, source) = (Isolate::new(), source.to_owned());
            let contexts = values.iter().map(Variable::from).collect();
            Entry::new(contexts, move |context: &Variable, results| {
                isolate.set_environment(context.clone());
                results.take(
                    &isolate.run_standard(black_box(&source)),
                    Variable::to_value,
                )
            })
        }
    }
}
