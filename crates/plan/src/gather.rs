//! Bundles a test from files that someone else reads, such as those on a disk.

use std::collections::HashSet;
use std::io;

use crate::compile::{Compiler, Purpose};
use crate::document::Problems;
use crate::style::{Files, is_env_file, is_yaml, read_definition};
use crate::{Bundle, Diagnostic, RunOptions};

/// Bundles a test file (`entry`) or a folder, with every file that it names. `listing` holds the files beside the
/// entry, or all those under the folder; like the names given to `read`, they are relative to that folder.
///
/// A named file that does not exist is left out, for validation to report where it is named.
pub fn gather(
    entry: Option<&str>,
    listing: &[String],
    mut read: impl FnMut(&str) -> io::Result<Vec<u8>>,
) -> Result<Bundle, Box<Diagnostic>> {
    let mut take = |name: &str| {
        read(name).map_err(|error| {
            (error.kind(), Box::new(Diagnostic::error("", format!("cannot read the file: {error}")).in_file(name)))
        })
    };
    let is_json = |name: &str| name.to_ascii_lowercase().ends_with(".json");
    let visible =
        listing.iter().map(String::as_str).filter(|name| !name.split(['/', '\\']).any(|part| part.starts_with('.')));
    let mut bundle = match entry {
        Some(entry) => {
            let bytes = take(entry).map_err(|(_, error)| error)?;
            // Among several files, a test is known by its extension.
            let name = if is_yaml(entry) || is_json(entry) { entry.to_owned() } else { format!("{entry}.yaml") };
            let mut bundle = Bundle::single(&name, bytes);
            let is_suite = Files::parse(&bundle).is_suite();
            for name in visible.filter(|name| is_suite && is_yaml(name) && *name != entry) {
                let Ok(bytes) = take(name) else { continue };
                if is_env_file(name) || Files::parse(&Bundle::single(name, bytes.clone())).is_shared_by_suite() {
                    bundle = bundle.with(name.to_owned(), bytes.into());
                }
            }
            bundle
        }
        None => {
            let mut files = Vec::new();
            for name in visible.filter(|name| is_yaml(name) || is_json(name)) {
                let bytes = take(name).map_err(|(_, error)| error)?;
                if is_yaml(name) || crate::style::may_be_json_test(name, &bytes, &crate::Limits::default()) {
                    files.push((name, bytes));
                }
            }
            Bundle::new(files).map_err(|error| match error {
                crate::BundleError::Empty => Diagnostic::error("", "the folder holds no test")
                    .with_help("a test file's name ends in .yaml, .yml or .json"),
                other => Diagnostic::error("", other.to_string()),
            })?
        }
    };
    // A script file may name more files, so this goes on until there are no new ones.
    let mut asked = HashSet::new();
    loop {
        let mut may_name_more = false;
        for name in named_files(&bundle).into_iter().filter(|(name, _)| asked.insert(name.clone())) {
            let (name, is_script) = name;
            match bundle.get(&name).is_none().then(|| take(&name)) {
                Some(Ok(bytes)) => {
                    (bundle, may_name_more) = (bundle.with(name, bytes.into()), may_name_more || is_script)
                }
                None | Some(Err((io::ErrorKind::NotFound | io::ErrorKind::IsADirectory, _))) => {}
                Some(Err((_, error))) => return Err(error),
            }
        }
        if !may_name_more {
            return Ok(bundle);
        }
    }
}

/// Each with whether it may be a script.
fn named_files(bundle: &Bundle) -> Vec<(String, bool)> {
    let files = Files::parse(bundle);
    let mut problems = Problems::new(&files.tree, bundle.limits());
    let Some(definition) = read_definition(&files, bundle.limits(), &mut problems) else { return Vec::new() };
    let run = RunOptions::default();
    let mut compiler = Compiler::new(&definition, &run, bundle, Purpose::ListFiles, &mut problems);
    compiler.compile();
    let has_scripts = definition.all_steps().any(|step| step.scripts().next().is_some());
    compiler.into_named_files().into_iter().map(|name| (name, has_scripts)).collect()
}
