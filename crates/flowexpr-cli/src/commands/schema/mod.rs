//! `flowexpr schema`: prints the JSON Schema of a kind of file.

use clap::ValueEnum;
use flowexpr::{Data, Dialect};
use flowexpr_workflow::{Document, Format, Options, Profile, to_json};

use crate::input::Input;
use crate::report::{self, Failure, Status};
use crate::workflow::HostArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of file
    #[arg(value_enum, default_value = "flow")]
    kind: Kind,
    #[command(flatten)]
    host: HostArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// A flow document of either version
    Flow,
    /// A flow document of version 1
    #[value(name = "flow-1")]
    Flow1,
    /// A flow document of version 2, with the host's step keys and tasks
    #[value(name = "flow-2")]
    Flow2,
    /// A scenario for dry-run and test
    Scenario,
    /// A flowexpr.toml
    Profile,
}

pub fn run(args: &Args, dialect: Option<Dialect>) -> Result<Status, Failure> {
    let all = Document::parse(include_str!("definitions.yaml"), Options::new(Format::Yaml));
    let all = all
        .and_then(|document| document.to_data())
        .expect("the definitions are well formed");
    let name = args
        .kind
        .to_possible_value()
        .expect("every kind has a name");
    let definition = |name: &str| all.get(name).expect("every reference has a definition");

    let (root, mut names) = (definition(name.get_name()), Vec::new());
    add_references(root, &mut names);
    let mut definitions = Vec::new();
    while let Some(&name) = names.get(definitions.len()) {
        add_references(definition(name), &mut names);
        let schema = match name {
            "task" => with_profile(
                definition(name),
                &args.host.profiles()?.of(&Input::Stdin, dialect)?.0,
            ),
            _ => definition(name).clone(),
        };
        definitions.push((name, schema));
    }
    let draft = (
        "$schema",
        "https://json-schema.org/draft/2020-12/schema".into(),
    );
    let schema = [draft]
        .into_iter()
        .chain(entries(root))
        .chain([("$defs", Data::map(definitions))]);
    report::print(to_json(&Data::map(schema))?.as_bytes()).map(|()| Status::Fine)
}

fn entries(map: &Data) -> impl Iterator<Item = (&str, Data)> {
    let map = if let Data::Map(map) = map {
        Some(map)
    } else {
        None
    };
    map.into_iter()
        .flat_map(|map| map.iter())
        .map(|(key, value)| (key, value.clone()))
}

/// Adds the name of each definition that `schema` refers to, unless `names` has it.
fn add_references<'s>(schema: &'s Data, names: &mut Vec<&'s str>) {
    let name = schema
        .get("$ref")
        .and_then(Data::as_str)
        .and_then(|pointer| pointer.strip_prefix("#/$defs/"));
    names.extend(name.filter(|name| !names.contains(name)));
    match schema {
        Data::List(items) => items.iter().for_each(|item| add_references(item, names)),
        Data::Map(map) => map
            .iter()
            .for_each(|(_, value)| add_references(value, names)),
        _ => {}
    }
}

/// Gives the schema of a task the keys that `profile` adds, and the names of its tasks as examples of `uses`.
/// Those are no `enum`, since `uses` may be a template.
fn with_profile(task: &Data, profile: &Profile) -> Data {
    let with = |map: &Data, key: &str, value| Data::map(entries(map).chain([(key, value)]));
    let mut properties = task.get("properties").cloned().unwrap_or_default();
    for key in &profile.step_keys {
        let parameter = Data::map([(
            "description",
            "A template for a parameter of the host's own.".into(),
        )]);
        properties = with(
            &properties,
            key,
            properties.get(key).cloned().unwrap_or(parameter),
        );
    }
    if let Some(uses) = properties.get("uses").filter(|_| !profile.uses.is_empty()) {
        let names = Data::list(profile.uses.iter().map(|task| task.name.as_str().into()));
        properties = with(&properties, "uses", with(uses, "examples", names));
    }
    with(task, "properties", properties)
}
