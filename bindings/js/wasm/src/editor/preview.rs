//! A preview runs a source on a context, and takes both as texts.

use flowexpr::{Data, Error};
use flowexpr_workflow::internals::{Preview, PreviewRun, without_bom};

use super::{engine, problems, secrets};
use crate::commands::Arguments;
use crate::diagnostics::with;

/// The context and the secrets follow the filters.
pub fn preview(arguments: &Arguments) -> Result<Data, Error> {
    let (source, context) = (
        arguments.text(0, "the source")?,
        arguments.text(4, "the context")?,
    );
    let (engine, mode) = engine(arguments)?;
    let preview = Preview::new(
        &engine,
        mode,
        without_bom(&source),
        without_bom(&context),
        &secrets(arguments, 5)?,
    );
    let problems = [
        ("source", problems(&source, &preview.in_source)),
        ("context", problems(&context, &preview.in_context)),
    ];
    let mut reply = vec![("problems", Data::map(problems))];
    if let Some(PreviewRun {
        result,
        explanation,
    }) = preview.run
    {
        reply.extend(result.map(|(text, ty)| {
            (
                "result",
                Data::map([("text", text.as_str().into()), ("type", ty.as_str().into())]),
            )
        }));
        reply.push(("fuel", explanation.fuel().into()));
        reply.push((
            "explanation",
            with(
                &explanation.to_json(),
                "text",
                explanation.to_string().as_str().into(),
            ),
        ));
    }
    Ok(Data::map(reply))
}
