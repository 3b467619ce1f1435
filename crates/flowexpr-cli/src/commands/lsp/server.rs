//! The state of a session, and what each message does to it.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use flowexpr::Dialect;
use gen_lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, PublishDiagnosticsParams, TextDocumentPositionParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::answers::{self, Markup};
use super::file::{File, Surroundings};
use super::{diagnostics, watch};
use crate::report::Status;
use crate::workflow::HostArgs;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

type RpcError = (ErrorCode, String);

pub struct Server<'a> {
    host: &'a HostArgs,
    dialect: Option<Dialect>,
    stage: Stage,
    /// What the client has said that it can do.
    capabilities: Value,
    files: HashMap<Uri, File>,
    /// The faults of profiles that the user has been shown, for as long as they last.
    complaints: HashSet<String>,
    pub outbox: Vec<Message>,
}

impl<'a> Server<'a> {
    pub fn new(host: &'a HostArgs, dialect: Option<Dialect>) -> Self {
        Self {
            host,
            dialect,
            stage: Stage::Starting,
            capabilities: Value::Null,
            files: HashMap::new(),
            complaints: HashSet::new(),
            outbox: Vec::new(),
        }
    }

    /// Handles one message, and says whether the server should exit.
    pub fn receive(&mut self, message: Message) -> ControlFlow<Status> {
        match message {
            Message::Request(Request { id, method, params }) => {
                let response = match self.guarded(|server| server.handle_request(&method, params)) {
                    Ok(result) => Response {
                        id,
                        response_result: Ok(result),
                    },
                    Err((code, message)) => Response::new_err(id, code as i32, message),
                };
                self.outbox.push(response.into());
            }
            Message::Notification(Notification { method, .. }) if method == "exit" => {
                return ControlFlow::Break(if self.stage == Stage::ShutDown {
                    Status::Fine
                } else {
                    Status::Failed
                });
            }
            Message::Notification(Notification { method, params })
                if self.stage == Stage::Serving =>
            {
                if let Err((_, message)) =
                    self.guarded(|server| server.handle_notification(&method, params))
                {
                    self.notify(
                        "window/logMessage",
                        json!({"type": 1, "message": format!("{method}: {message}")}),
                    );
                }
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
        ControlFlow::Continue(())
    }

    /// Sends the diagnostics of each file that has changed.
    pub fn publish(&mut self) {
        let changed: Vec<_> = self
            .files
            .iter()
            .filter(|(_, file)| !file.is_published)
            .map(|(uri, _)| uri.clone())
            .collect();
        for uri in changed {
            let found = self.guarded(|server| Ok(server.checked(&uri).map(diagnostics::of)));
            if let Some(file) = self.files.get_mut(&uri) {
                file.is_published = true;
                let (version, diagnostics) =
                    (Some(file.version), found.ok().flatten().unwrap_or_default());
                self.notify(
                    "textDocument/publishDiagnostics",
                    PublishDiagnosticsParams {
                        uri,
                        version,
                        diagnostics,
                    },
                );
            }
        }
    }

    /// Turns a panic in `work` into an error, since a bug that one message meets must not take the editor's server
    /// away.
    fn guarded<R>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<R, RpcError>,
    ) -> Result<R, RpcError> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| {
            Err((
                ErrorCode::InternalError,
                "flowexpr has a bug; its standard error says where".into(),
            ))
        })
    }

    fn handle_request(&mut self, method: &str, params: Value) -> Result<Value, RpcError> {
        Ok(match (self.stage, method) {
            (Stage::Starting, "initialize") => {
                (self.stage, self.capabilities) = (Stage::Serving, params["capabilities"].clone());
                initialize_result()
            }
            (Stage::Starting, _) => {
                return Err((
                    ErrorCode::ServerNotInitialized,
                    "`initialize` comes first".into(),
                ));
            }
            (Stage::ShutDown, _) | (_, "initialize") => {
                return Err((
                    ErrorCode::InvalidRequest,
                    format!("it is too late for `{method}`"),
                ));
            }
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                Value::Null
            }
            (_, "textDocument/completion") => {
                let markup = Markup::among(
                    &self.capabilities["textDocument"]["completion"]["completionItem"]["documentationFormat"],
                );
                self.at_position(params, |file, offset, around| {
                    json!(answers::completions(
                        file,
                        offset,
                        file.completions(offset, around),
                        markup
                    ))
                })?
            }
            (_, "textDocument/hover") => {
                let markup =
                    Markup::among(&self.capabilities["textDocument"]["hover"]["contentFormat"]);
                self.at_position(params, |file, offset, _| {
                    json!(answers::hover(file, offset, markup))
                })?
            }
            (_, "textDocument/definition") => self.at_position(params, |file, offset, _| {
                json!(answers::definition(file, offset))
            })?,
            (_, "textDocument/codeAction") => {
                let CodeActionParams {
                    text_document,
                    range,
                    ..
                } = read(params)?;
                json!(
                    self.checked(&text_document.uri)
                        .map(|file| diagnostics::quick_fixes(file, range))
                )
            }
            _ => {
                return Err((
                    ErrorCode::MethodNotFound,
                    format!("there is no method `{method}`"),
                ));
            }
        })
    }

    /// Answers a request about one position in an open file.
    fn at_position(
        &mut self,
        params: Value,
        ask: impl FnOnce(&File, usize, &Surroundings<'_>) -> Value,
    ) -> Result<Value, RpcError> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = read(params)?;
        self.checked(&text_document.uri);
        let file = self.files.get(&text_document.uri);
        Ok(file.map_or(Value::Null, |file| {
            ask(file, file.lines.offset(position), &self.surroundings())
        }))
    }

    fn handle_notification(&mut self, method: &str, params: Value) -> Result<(), RpcError> {
        match method {
            "initialized" => {
                let request = watch::request(&self.capabilities, self.host.named_profile());
                self.outbox.extend(request.map(Message::from));
            }
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document } = read(params)?;
                self.files
                    .insert(text_document.uri.clone(), File::open(text_document));
                self.invalidate_scenarios();
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams {
                    text_document,
                    content_changes,
                } = read(params)?;
                if let Some(file) = self
                    .files
                    .get_mut(&text_document.text_document_identifier.uri)
                {
                    file.change(text_document.version, content_changes);
                }
                self.invalidate_scenarios();
            }
            "textDocument/didClose" => {
                let uri = read::<DidCloseTextDocumentParams>(params)?
                    .text_document
                    .uri;
                if let Some(fault) = self.files.remove(&uri).and_then(|file| file.profile_fault) {
                    self.complaints.remove(&fault);
                }
                self.invalidate_scenarios();
                let cleared = PublishDiagnosticsParams {
                    uri,
                    version: None,
                    diagnostics: Vec::new(),
                };
                self.notify("textDocument/publishDiagnostics", cleared);
            }
            // What was saved may be a profile, and not every client watches files.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.files.values_mut().for_each(File::invalidate)
            }
            _ => {}
        }
        Ok(())
    }

    /// The text that has changed may be that of a scenario's workflow.
    fn invalidate_scenarios(&mut self) {
        self.files
            .values_mut()
            .filter(|file| file.is_scenario())
            .for_each(File::invalidate);
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings {
            host: self.host,
            dialect: self.dialect,
            open_files: &self.files,
        }
    }

    /// The open file at `uri`, with its problems up to date.
    fn checked(&mut self, uri: &Uri) -> Option<&File> {
        let mut file = self.files.remove(uri)?;
        let earlier_fault = file.profile_fault.clone();
        // The file must go back among the others even if its check meets a bug.
        let outcome = catch_unwind(AssertUnwindSafe(|| file.check(&self.surroundings())));
        let fault = self
            .files
            .entry(uri.clone())
            .or_insert(file)
            .profile_fault
            .clone();
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
        if fault != earlier_fault {
            if let Some(mended) = earlier_fault {
                self.complaints.remove(&mended);
            }
            if let Some(fault) = fault.filter(|fault| self.complaints.insert(fault.clone())) {
                self.notify("window/showMessage", json!({"type": 1, "message": fault}));
            }
        }
        self.files.get(uri)
    }

    fn notify(&mut self, method: &str, params: impl serde::Serialize) {
        self.outbox
            .push(Notification::new(method.to_owned(), params).into());
    }
}

fn read<P: DeserializeOwned>(params: Value) -> Result<P, RpcError> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn initialize_result() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": {"name": "flowexpr", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
            "completionProvider": {"triggerCharacters": [".", "|", "{", "(", "[", "'", "\""]},
            "hoverProvider": true,
            "definitionProvider": true,
            "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        },
    })
}
