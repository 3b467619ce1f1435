//! Finds the host profile of each workflow file, and gives it the files of the repository around that.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flowexpr::internals::suggest;
use flowexpr::{Data, Dialect, Limits, Severity};
use flowexpr_workflow::{BuiltinFormat, HostFormat, Profile, Rule};

use super::repository;
use crate::input::Input;
use crate::report::Failure;

pub const PROFILE_NAME: &str = "flowexpr.toml";

#[derive(Clone, clap::Args)]
pub struct HostArgs {
    /// The host's profile of roots, filters, ops and file formats [default: the nearest flowexpr.toml]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    host: Option<PathBuf>,
    /// Do not report the warnings with this code; can be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = warning_code)]
    allow: Vec<String>,
    /// Change a limit of files and runs, as in tasks=5000 or run_fuel=1000000000; can be repeated
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    limit: Vec<Data>,
    /// Mends the file of a profile before it is read.
    #[arg(skip)]
    mend: Option<Mend>,
}

type Mend = fn(&Path) -> Result<(), Failure>;

impl HostArgs {
    /// The file that `--host` names.
    pub fn named_profile(&self) -> Option<&Path> {
        self.host.as_deref()
    }

    /// Fails if `--host` names a profile that cannot be read.
    pub fn profiles(&self) -> Result<Profiles, Failure> {
        let named = self
            .host
            .as_deref()
            .map(|file| LocatedProfile::read(file, self))
            .transpose()?;
        Ok(Profiles {
            named,
            args: self.clone(),
            nearest: Mutex::default(),
        })
    }

    /// As [`profiles`](Self::profiles), but each file goes to `mend` before it is read.
    pub fn mended_profiles(&self, mend: Mend) -> Result<Profiles, Failure> {
        Self {
            mend: Some(mend),
            ..self.clone()
        }
        .profiles()
    }

    /// `profile` as the options change it.
    fn apply_to(&self, mut profile: Profile) -> Result<Arc<Profile>, Failure> {
        profile.allow.extend_from_slice(&self.allow);
        profile.limits = self
            .limit
            .iter()
            .try_fold(profile.limits, Limits::with_options)?;
        Ok(Arc::new(profile))
    }
}

pub struct Profiles {
    named: Option<LocatedProfile>,
    args: HostArgs,
    /// For each folder that was asked about, and those above it.
    nearest: Mutex<Nearest>,
}

type Nearest = HashMap<PathBuf, Result<LocatedProfile, Failure>>;

/// A profile, and the folder that its globs start from.
#[derive(Clone)]
struct LocatedProfile {
    profile: Arc<Profile>,
    folder: PathBuf,
}

impl LocatedProfile {
    fn read(file: &Path, args: &HostArgs) -> Result<Self, Failure> {
        args.mend.map_or(Ok(()), |mend| mend(file))?;
        let input = Input::File(file.to_owned());
        let profile = read_profile(file)?;
        for code in &profile.allow {
            let refusal = |why| format!("{input} allows {}, but {why}", suggest::quote(code));
            warning_code(code).map_err(|why| Failure::unusable("syntax", refusal(why)))?;
        }
        Ok(Self {
            profile: args.apply_to(profile)?,
            folder: folder_of(file),
        })
    }

    fn in_repository(mut self, root: &Path) -> Self {
        let files = repository::files(root.to_owned(), &self.profile);
        Arc::make_mut(&mut self.profile).files = files;
        self
    }
}

impl Profiles {
    /// The profile of `input`, and its format if the profile describes one that fits the `chosen` dialect.
    /// Standard input is in the current folder.
    pub fn of(
        &self,
        input: &Input,
        chosen: Option<Dialect>,
    ) -> Result<(Arc<Profile>, Option<HostFormat>), Failure> {
        let file = if let Input::File(path) = input {
            path
        } else {
            Path::new("-")
        };
        let folder = folder_of(file);
        let located = self.nearest(
            &folder,
            &mut self.nearest.lock().unwrap_or_else(PoisonError::into_inner),
        )?;
        let below = folder
            .strip_prefix(&located.folder)
            .ok()
            .zip(file.file_name());
        let format = below.and_then(|(folder, name)| located.profile.format_for(folder.join(name)));
        let format = format
            .filter(|format| chosen.is_none_or(|dialect| dialect == format.dialect()))
            .cloned();
        Ok((located.profile, format))
    }

    fn nearest(&self, folder: &Path, known: &mut Nearest) -> Result<LocatedProfile, Failure> {
        if let Some(found) = known.get(folder) {
            return found.clone();
        }
        let file = folder.join(PROFILE_NAME);
        let has_own = self.named.is_none() && file.is_file();
        let found = match (folder.parent(), &self.named) {
            _ if has_own => LocatedProfile::read(&file, &self.args),
            (Some(parent), _) => self.nearest(parent, known),
            (None, Some(named)) => Ok(named.clone()),
            (None, None) => self
                .args
                .apply_to(Profile::default())
                .map(|profile| LocatedProfile {
                    profile,
                    folder: folder.to_owned(),
                }),
        };
        // A profile that comes from the folder above has the files of the repository there.
        let levels = if has_own { usize::MAX } else { 1 };
        let mut candidates = folder.ancestors().take(levels);
        let found = match candidates.find(|folder| repository::is_root(folder)) {
            Some(root) => found.map(|found| found.in_repository(root)),
            None => found,
        };
        known.entry(folder.to_owned()).or_insert(found).clone()
    }
}

pub fn read_profile(file: &Path) -> Result<Profile, Failure> {
    let input = Input::File(file.to_owned());
    let text = input.text(Limits::default().document_bytes)?;
    Profile::parse(&text)
        .map_err(|error| Failure::unreadable(&error.diagnostic(&text), Some(&input.to_string())))
}

/// The real path of the folder that holds `file`. If there is none, reading the file will say so.
pub fn folder_of(file: &Path) -> PathBuf {
    let folder = Path::new(".").join(file.parent().unwrap_or(file));
    fs::canonicalize(&folder).unwrap_or(folder)
}

/// Reads `NAME=N` as the option that changes that limit.
fn limit(text: &str) -> Result<Data, String> {
    let (name, value) = text
        .split_once('=')
        .ok_or("write a name, `=` and a number")?;
    let option = Data::map([(name, Data::from_json(value).unwrap_or_default())]);
    Limits::default()
        .with_options(&option)
        .map(|_| option)
        .map_err(|error| error.message().to_owned())
}

fn warning_code(code: &str) -> Result<String, String> {
    let rules = || {
        Rule::shared()
            .iter()
            .chain(BuiltinFormat::all().flat_map(BuiltinFormat::rules))
    };
    let warnings = || {
        rules()
            .filter(|rule| rule.severity == Severity::Warning)
            .map(|rule| rule.code)
    };
    if warnings().any(|known| known == code) {
        Ok(code.to_owned())
    } else if rules().any(|rule| rule.code == code) {
        Err("that is the code of an error, and only warnings can be allowed".into())
    } else {
        let suggestion =
            suggest::Hint::nearest(code, warnings()).map(|near| format!("; {}", near.text));
        Err(format!(
            "no warning has that code{}",
            suggestion.unwrap_or_default()
        ))
    }
}
