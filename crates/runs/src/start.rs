//! Starting a run, which pins its files, options and criteria.

use crate::{Error, Result, Runs, off_the_runtime};
use loadline_plan::{Bundle, Limits, Outline, RunOptions, RunRequest, Upload};
use loadline_store::{Fingerprint, HashedBundle, Name, NewRun, Pinned, Reader, RunId, Tenant, Writer};
use loadline_verdict::{Choices, Defaults, EffectiveCriterion, Run, RunHeader, Terms, effective_criteria};

/// The kind of the default criteria that apply to every test.
pub const ALL_KINDS: &str = "all";
const WRITING_STEPS_NAMED: usize = 5;

#[derive(Debug, Default)]
pub struct Start {
    pub request: RunRequest,
    /// The schedule that asks for it.
    pub schedule: Option<Name>,
    /// A second start with the same key answers the first one's run.
    pub idempotency_key: Option<String>,
}

enum Files {
    Saved { version: i64, hash: String },
    Brought(HashedBundle),
}

/// A run that is known to be valid. The slow part of starting is over, and no lock was held for it.
pub(crate) struct Prepared {
    test: Name,
    start: Start,
    choices: Choices,
    files: Files,
    outline: Outline,
}

impl Runs {
    pub async fn start(&self, tenant: &Tenant, test: &Name, start: Start) -> Result<Run> {
        // Before anything is checked: the test may have changed since the first answer.
        if let Some(run) = earlier_answer(&mut tenant.read().await?, test, &start).await? {
            return Ok(run);
        }
        let prepared = prepare(tenant, test, self.limits, start).await?;
        let mut writer = tenant.write().await?;
        if let Some(run) = earlier_answer(&mut writer, test, &prepared.start).await? {
            return Ok(run);
        }
        let run = self.insert(&mut writer, prepared).await?;
        writer.commit().await?;
        self.queue.wake(&run.header.id).await;
        Ok(run)
    }

    /// Wake the queue once `writer` has committed.
    pub(crate) async fn insert(&self, writer: &mut Writer, prepared: Prepared) -> Result<Run> {
        let Prepared { test, start, choices, files, outline } = prepared;
        let (version, bundle) = match files {
            Files::Saved { version, hash } => (Some(version), hash),
            Files::Brought(bundle) => {
                writer.save_bundle(&bundle).await?;
                (None, bundle.hash().to_owned())
            }
        };
        let (id, options) = (RunId::generate(), start.request.options());
        let defaults = defaults(writer, &outline).await?;
        let pinned =
            Pinned { bundle, limits: self.limits, terms: Terms::new(outline, &options, &defaults, choices), options };
        let header = RunHeader {
            id: id.to_string(),
            test: test.to_string(),
            version,
            schedule: start.schedule.as_ref().map(Name::to_string),
            url: self.link(writer, id).await?,
            created_at: writer.now().0,
            ..RunHeader::default()
        };
        let run = Run::new(header, &pinned.terms, &[], None);
        let idempotency = start.idempotency_key.as_deref().map(|key| (key, Fingerprint::of(&test, &start.request)));
        writer.insert_run(NewRun { id, summary: &run, pinned: &pinned, idempotency }).await?;
        Ok(run)
    }

    async fn link(&self, reader: &mut Reader, id: RunId) -> Result<Option<String>> {
        let base = match &self.public_url {
            Some(own) => Some(own.clone()),
            None => reader.announced_public_url().await?,
        };
        let org = reader.tenant().slug();
        Ok(base.map(|base| format!("{}/api/v1/orgs/{org}/runs/{id}", base.trim_end_matches('/'))))
    }

    /// Whether a schedule could start this run now.
    pub async fn check(&self, tenant: &Tenant, test: &Name, request: &RunRequest) -> Result<()> {
        if request.definition.is_some() {
            return Err(Error::invalid("definition", "a schedule runs the saved test"));
        }
        if request.accept {
            return Err(Error::invalid(
                "accept",
                "a schedule that accepted every run could never fail; see `autoAccept`",
            ));
        }
        prepare(tenant, test, self.limits, Start { request: request.clone(), ..Start::default() }).await.map(drop)
    }

    /// What the saved test is, under those options.
    pub async fn outline(&self, tenant: &Tenant, test: &Name, options: RunOptions) -> Result<Outline> {
        let bundle = saved_files(tenant, test).await?.1.with_limits(self.limits);
        let inspected = off_the_runtime(move || loadline_plan::inspect(&bundle, &options)).await;
        inspected.outline.ok_or(Error::Invalid(inspected.diagnostics))
    }

    /// What a run of the saved test would be judged by, if it started now.
    pub async fn criteria(&self, tenant: &Tenant, test: &Name, options: RunOptions) -> Result<Vec<EffectiveCriterion>> {
        let outline = self.outline(tenant, test, options).await?;
        Ok(effective_criteria(&outline, &defaults(&mut tenant.read().await?, &outline).await?))
    }
}

async fn earlier_answer(reader: &mut Reader, test: &Name, start: &Start) -> Result<Option<Run>> {
    let Some(key) = &start.idempotency_key else { return Ok(None) };
    match reader.run_with_key(key).await? {
        Some((id, earlier)) if earlier == Fingerprint::of(test, &start.request) => Ok(reader.run(id).await?),
        Some((id, _)) => Err(Error::invalid("Idempotency-Key", format!("it started {id} with a different request"))),
        None => Ok(None),
    }
}

fn choices(request: &RunRequest, scheduled: bool) -> Result<Choices> {
    let errors = request.check();
    if !errors.is_empty() {
        return Err(Error::Invalid(errors));
    }
    let choices = Choices {
        baseline: request.baseline.clone(),
        compare_only: request.compare_only,
        confirm: request.confirm,
        accept: request.accept,
        scheduled,
        labels: request.labels.clone(),
        pool: None,
    };
    choices.check().map_err(|(path, message)| Error::invalid(path, message))?;
    Ok(choices)
}

pub(crate) async fn prepare(tenant: &Tenant, test: &Name, limits: Limits, start: Start) -> Result<Prepared> {
    let request = &start.request;
    let choices = choices(request, start.schedule.is_some())?;
    let (saved, bundle) = match &request.definition {
        Some(Upload(bundle)) => (None, bundle.clone()),
        None => saved_files(tenant, test).await.map(|(files, bundle)| (Some(files), bundle))?,
    };
    let (bundle, options) = (bundle.with_limits(limits), request.options());
    let compile = move || {
        let outline = loadline_plan::compile(&bundle, &options).map_err(Error::Invalid)?.outline;
        Ok::<_, Error>((saved.unwrap_or_else(|| Files::Brought(HashedBundle::new(bundle))), outline))
    };
    let (files, outline) = off_the_runtime(compile).await?;
    if !outline.writing_steps.is_empty() && !request.confirm_writes {
        let named: Vec<_> = outline.writing_steps.iter().take(WRITING_STEPS_NAMED).map(String::as_str).collect();
        let more = if outline.writing_steps.len() > named.len() { " and others" } else { "" };
        let message = format!("the test modifies data (in {}{more}); set `confirmWrites` to run it", named.join(", "));
        return Err(Error::invalid("confirmWrites", message));
    }
    Ok(Prepared { test: test.clone(), start, choices, files, outline })
}

async fn saved_files(tenant: &Tenant, test: &Name) -> Result<(Files, Bundle)> {
    let mut reader = tenant.read().await?;
    let test = reader.test(test).await?.ok_or(Error::NotFound("test"))?;
    let bundle = reader.bundle(&test.bundle).await?;
    Ok((Files::Saved { version: test.version, hash: test.bundle }, bundle))
}

async fn defaults(reader: &mut Reader, outline: &Outline) -> Result<Defaults> {
    Ok(Defaults { all: reader.default_criteria(ALL_KINDS).await?, kind: reader.default_criteria(&outline.kind).await? })
}
