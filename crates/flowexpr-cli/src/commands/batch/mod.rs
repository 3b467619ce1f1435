//! `flowexpr batch`: one response line for each request line, whatever the line holds.

mod run;

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::str::FromStr;

use flowexpr::internals::suggest;
use flowexpr::{Data, Dialect, Engine, Error, ErrorKind, Mode, Phase, Scratch, ToValue};
use flowexpr_workflow::{Finding, Profile};
use serde_json::value::RawValue;

use crate::input::Input;
use crate::report::{Failure, Status};

const BUFFER_BYTES: usize = 64 * 1024;

const FIELDS: [&str; 12] = [
    "source", "id", "mode", "dialect", "context", "types", "returns", "fuel", "limits", "inputs",
    "roots", "results",
];
/// A recorded test case has this field too. It is ignored, so that a file of cases can be sent as it is.
const EXPECTATION: &str = "expect";

pub fn run(dialect: Option<Dialect>) -> Result<Status, Failure> {
    let cannot_read = |error| Input::Stdin.cannot_read(&error);
    let mut requests =
        BufReader::with_capacity(BUFFER_BYTES, Input::Stdin.stream().map_err(cannot_read)?);
    let mut responses = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    let (mut line, mut response, mut scratch) = (Vec::new(), String::new(), Scratch::new());
    loop {
        // The next read may wait for a client that is itself waiting for our answers.
        if !requests.buffer().contains(&b'\n') {
            responses.flush().map_err(Failure::output)?;
        }
        read_line(&mut requests, &mut line).map_err(cannot_read)?;
        if line.is_empty() {
            return Ok(Status::Fine);
        }
        if !line.trim_ascii().is_empty() {
            respond(line.trim_ascii_end(), dialect, &scratch, &mut response);
            responses
                .write_all(response.as_bytes())
                .map_err(Failure::output)?;
            scratch.reset();
        }
    }
}

/// Replaces `line` with the next one. One that outgrows the memory is an error, where `read_until` alone would abort.
fn read_line(requests: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    while !line.ends_with(b"\n") {
        line.try_reserve(BUFFER_BYTES)?;
        if requests.take(BUFFER_BYTES as u64).read_until(b'\n', line)? == 0 {
            break;
        }
    }
    Ok(())
}

/// Replaces `out` with the response to `line`.
fn respond(line: &[u8], dialect: Option<Dialect>, scratch: &Scratch, out: &mut String) {
    let request = Request::parse(line);
    let id = request
        .as_ref()
        .ok()
        .and_then(|request| request.field("id"))
        .unwrap_or("null");
    out.clear();
    let _ = write!(out, r#"{{"id":{id},"#);
    if let Err(error) = request.and_then(|request| request.answer(dialect, scratch, out)) {
        let _ = write!(out, r#""error":{}"#, error.to_json());
    }
    out.push_str("}\n");
}

/// A request's fields as JSON text. The engine's own reader takes them from there, so integers and key order are exact.
struct Request<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Request<'a> {
    fn parse(line: &'a [u8]) -> Result<Self, Error> {
        serde_json::from_slice(line).map(Self).map_err(|error| {
            // serde's message for JSON of the wrong type would quote it.
            malformed(if error.is_data() {
                "a request must be a JSON object".into()
            } else {
                format!("the request is not valid JSON: {error}")
            })
        })
    }

    /// Refuses a misspelt field, which would otherwise leave its default in force without a word.
    fn refuse_unknown_fields(&self) -> Result<(), Error> {
        let is_known = |name: &str| FIELDS.contains(&name) || name == EXPECTATION;
        let Some(name) = self.0.keys().find(|name| !is_known(name)) else {
            return Ok(());
        };
        let message = format!(
            "there is no field {}; the fields are {}",
            suggest::quote(name),
            suggest::listing(FIELDS)
        );
        Err(Error::new(ErrorKind::Argument, message).in_phase(Phase::Check))
    }

    /// An optional field, for which null is the same as absence.
    fn field(&self, name: &str) -> Option<&'a str> {
        self.0
            .get(name)
            .map(|json| json.get())
            .filter(|&json| json != "null")
    }

    fn data(&self, name: &str) -> Result<Option<Data>, Error> {
        self.field(name).map(read_program_part).transpose()
    }

    /// A field that holds one of the names of `T`.
    fn choice<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>, Error> {
        let Some(value) = self.data(name)? else {
            return Ok(None);
        };
        let text = value
            .as_str()
            .ok_or_else(|| malformed(format!("`{name}` must be a string")))?;
        text.parse().map(Some)
    }

    /// The `source` of a request about a whole workflow file.
    fn file_text(&self) -> Result<String, Error> {
        let text = self
            .data("source")?
            .as_ref()
            .and_then(Data::as_str)
            .map(str::to_owned);
        text.ok_or_else(|| {
            malformed("the `source` of a document must be its text, as a string".into())
        })
    }

    fn fuel(&self, dialect: Dialect) -> Result<Option<u64>, Error> {
        let refuse = || malformed("`fuel` must be a whole number, 0 or more".into());
        let read = |json| {
            dialect
                .budget(&Data::from_json(json).unwrap_or_default())
                .ok_or_else(refuse)
        };
        self.field("fuel").map(read).transpose()
    }

    /// The profile for a workflow file: the request's `roots`, `limits` and `fuel`.
    fn profile(&self) -> Result<Profile, Error> {
        let roots = Vec::from_iter(self.entries("roots")?.into_iter().map(|(name, _)| name));
        let mut profile = Profile::default().with_roots(&roots);
        profile.limits = profile
            .limits
            .with_options(&self.data("limits")?.unwrap_or_default())?;
        profile.limits.fuel = self
            .fuel(Dialect::default())?
            .unwrap_or(profile.limits.fuel);
        Ok(profile)
    }

    /// The entries of an optional field that holds a map.
    fn entries(&self, name: &str) -> Result<Vec<(String, Data)>, Error> {
        match self.data(name)? {
            None => Ok(Vec::new()),
            Some(Data::Map(map)) => Ok(map
                .iter()
                .map(|(key, value)| (key.to_owned(), value.clone()))
                .collect()),
            Some(_) => Err(malformed(format!("`{name}` must be a map"))),
        }
    }

    /// Appends the fields of the response to `out`, or fails.
    fn answer(
        &self,
        default_dialect: Option<Dialect>,
        scratch: &Scratch,
        out: &mut String,
    ) -> Result<(), Error> {
        self.refuse_unknown_fields()?;
        let dialect = self.choice("dialect")?.or(default_dialect);
        let fields = match self.data("mode")?.as_ref().and_then(Data::as_str) {
            Some("document") => {
                let text = self.file_text()?;
                listing(
                    &text,
                    &flowexpr_workflow::check(&text, dialect, &self.profile()?),
                )
            }
            Some("run") => run::answer(self, dialect)?,
            _ => return self.evaluate(dialect, scratch, out),
        };
        let object = fields.to_json_text()?;
        out.push_str(&object[1..object.len() - 1]);
        Ok(())
    }

    /// Appends the value or the error of an evaluation to `out`, or fails if the source does not compile.
    fn evaluate(
        &self,
        dialect: Option<Dialect>,
        scratch: &Scratch,
        out: &mut String,
    ) -> Result<(), Error> {
        let (mode, fuel) = (
            self.choice("mode")?.unwrap_or(Mode::Expr),
            self.fuel(dialect.unwrap_or_default())?,
        );
        let dialect = dialect.map(|dialect| Data::from(dialect.name()));
        let (types, returns, limits) = (
            self.data("types")?,
            self.data("returns")?,
            self.data("limits")?,
        );
        let options = [
            ("dialect", dialect),
            ("types", types),
            ("returns", returns),
            ("limits", limits),
        ];
        let engine = Engine::from_options(&Data::map(
            options.map(|(name, value)| (name, value.unwrap_or(Data::Null))),
        ))?;
        let source = self
            .0
            .get("source")
            .ok_or_else(|| malformed("the request has no `source`".into()))?;
        let context = self.field("context").unwrap_or("{}");
        let program =
            engine.compile_for(mode, read_program_part(source.get())?.to_value(), context)?;
        let outcome = match fuel {
            Some(fuel) => program.run_with_fuel(context, scratch, fuel),
            None => program.run(context, scratch),
        };
        let start = out.len();
        out.push_str(r#""value":"#);
        if let Err(error) = outcome
            .result
            .and_then(|value| program.write_json(value, out))
        {
            out.truncate(start);
            let _ = write!(out, r#""error":{}"#, error.to_json());
        }
        let _ = write!(out, r#","fuel":{}"#, outcome.fuel);
        Ok(())
    }
}

fn listing(text: &str, findings: &[Finding]) -> Data {
    Data::map([(
        "findings",
        Data::list(
            findings
                .iter()
                .map(|finding| finding.to_json_in(text.as_bytes())),
        ),
    )])
}

/// Reads JSON that belongs to the program, so that a fault in it is found before evaluation.
fn read_program_part(json: &str) -> Result<Data, Error> {
    Data::from_json(json).map_err(|error| error.in_phase(Phase::Check))
}

fn malformed(message: String) -> Error {
    Error::new(ErrorKind::Syntax, message).in_phase(Phase::Check)
}
