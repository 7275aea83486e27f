//! Reads a test from disk into a bundle. Which files belong to it is `plan`'s to say.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use loadline_plan::{Bundle, Diagnostic, Limits};

use super::args::Selection;
use super::faults::Faults;

/// A folder with more than this is not a suite but a slip, such as `/`.
const MAX_LISTED: usize = 100_000;
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

pub struct TestFiles {
    pub bundle: Bundle,
    /// Where each file of the bundle is on disk.
    pub paths: BTreeMap<String, PathBuf>,
}

impl TestFiles {
    pub fn read(selection: &Selection) -> Result<Self> {
        let Some(path) = selection.target() else {
            bail!("name a test file or a folder of tests; `loadline init` writes a first one");
        };
        let is_folder = fs::metadata(path).with_context(|| cannot_read(path))?.is_dir();
        let (folder, entry) = match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !is_folder => (folder, Some(name.to_string_lossy())),
            _ => (path.as_path(), None),
        };
        let listing = list(folder, is_folder).with_context(|| cannot_read(folder))?;
        let limits = Limits::from(selection.limits);
        let limit_of = |name: &str| match entry.as_deref() {
            Some(entry) if entry == name => limits.test_file_bytes,
            _ => limits.test_file_bytes.max(limits.data_file_bytes),
        };
        let gathered =
            loadline_plan::gather(entry.as_deref(), &listing, |name| read(&folder.join(name), limit_of(name)));
        let bundle = gathered.map(|bundle| bundle.with_limits(limits)).map_err(|fault| {
            let file = fault.file.as_ref().map_or(path.clone(), |name| folder.join(name));
            Faults::unplaced(vec![fault.in_file(&file.to_string_lossy())])
        })?;
        let paths = bundle.iter().map(|(name, _)| (name.to_owned(), folder.join(name))).collect();
        let mut files = Self { bundle, paths };
        if let Some(path) = &selection.env_file {
            files.add(&here_or_in(folder, path), limits, Bundle::with_env_file)?;
        }
        if let Some(path) = &selection.profiles {
            files.add(&here_or_in(folder, path), limits, Bundle::with_profiles)?;
        }
        Ok(files)
    }

    fn add(&mut self, path: &Path, limits: Limits, with: fn(Bundle, &str, Vec<u8>) -> Bundle) -> Result<()> {
        let bytes = read(path, limits.test_file_bytes).with_context(|| cannot_read(path))?;
        self.bundle = with(self.bundle.clone(), &path.to_string_lossy(), bytes);
        for (name, _) in self.bundle.iter() {
            self.paths.entry(name.to_owned()).or_insert_with(|| path.to_owned());
        }
        Ok(())
    }

    pub fn in_memory(bundle: Bundle) -> Self {
        Self { bundle, paths: BTreeMap::new() }
    }

    /// Gives each diagnostic the path that the user would open.
    pub fn faults(&self, diagnostics: Vec<Diagnostic>) -> Faults {
        let mut faults = Faults::default();
        for diagnostic in diagnostics {
            let on_disk = diagnostic.file.as_ref().and_then(|name| Some((name.clone(), self.paths.get(name)?)));
            match on_disk {
                Some((name, path)) => faults.push_placed(diagnostic, &self.bundle, &name, &path.to_string_lossy()),
                // A place in the test that is made for a URL would mean nothing to the user.
                None if self.paths.is_empty() => {
                    let path = diagnostic.path.rsplit('.').next().unwrap_or_default().to_owned();
                    faults.push(Diagnostic { file: None, line: None, column: None, path, ..diagnostic });
                }
                None => faults.push(diagnostic),
            }
        }
        faults
    }
}

/// `--profiles load.yaml` may also mean the one beside the tests.
fn here_or_in(folder: &Path, path: &Path) -> PathBuf {
    Some(folder.join(path)).filter(|beside| !path.exists() && beside.exists()).unwrap_or_else(|| path.to_owned())
}

/// Sorted, and relative to `folder`. Links to folders are not followed, so no loop is.
fn list(folder: &Path, recursive: bool) -> io::Result<Vec<String>> {
    let (mut names, mut pending) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = pending.pop() {
        for entry in fs::read_dir(Path::new(".").join(folder).join(&prefix))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type()?.is_dir() {
                names.extend(entry.path().is_file().then(|| format!("{prefix}{name}")));
            } else if recursive && !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&name.as_str()) {
                pending.push(format!("{prefix}{name}/"));
            }
            if recursive && names.len() > MAX_LISTED {
                return Err(io::Error::other(format!("it holds more than the limit of {MAX_LISTED} files")));
            }
        }
    }
    names.sort();
    Ok(names)
}

/// Stops just past the limit, so that `plan` refuses a huge file quickly.
fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
