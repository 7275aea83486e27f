//! Tests and their versions.

use crate::Service;
use crate::auth::{Editor, Viewer};
use crate::extract::{LargeBody, Paged, Segment, check_size};
use crate::problem::{Found, Problem, Result};
use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Json};
use actix_web::{HttpRequest, HttpResponse, get, put};
use loadline_plan::{Diagnostic, Files, Limits, Upload};
use loadline_runs::off_the_runtime;
use loadline_store::{HashedBundle, Name, Page, Test, TestVersion};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(save_test).service(list_tests).service(get_test).service(list_versions).service(get_version);
}

#[derive(Serialize, ToSchema)]
struct SavedTest {
    #[serde(flatten)]
    test: Test,
    warnings: Vec<Diagnostic>,
}

#[derive(Serialize, ToSchema)]
struct TestWithFiles {
    #[serde(flatten)]
    test: Test,
    #[serde(flatten)]
    files: Files,
}

#[derive(Serialize, ToSchema)]
struct VersionWithFiles {
    #[serde(flatten)]
    version: TestVersion,
    #[serde(flatten)]
    files: Files,
}

fn etag(test: &Test) -> (header::HeaderName, String) {
    (header::ETAG, format!("\"{}\"", test.version))
}

fn check_preconditions(request: &HttpRequest, current: Option<&Test>) -> Result<()> {
    let version = current.map(|test| test.version.to_string());
    let names_current = |name| {
        let tags = String::from_utf8_lossy(request.headers().get(name)?.as_bytes()).into_owned();
        let mut tags = tags.split(',').map(|tag| tag.trim().trim_start_matches("W/").trim_matches('"'));
        Some(version.as_ref().is_some_and(|version| tags.any(|tag| tag == "*" || tag == version)))
    };
    if names_current(header::IF_MATCH) == Some(false) || names_current(header::IF_NONE_MATCH) == Some(true) {
        let state = version.map_or("does not exist".to_owned(), |version| format!("is at version {version}"));
        return Err(Problem::new(StatusCode::PRECONDITION_FAILED, format!("the test {state}; nothing was saved")));
    }
    Ok(())
}

fn read_test(body: &[u8], limits: Limits) -> Result<(HashedBundle, Vec<Diagnostic>)> {
    if !Upload::lists_files(body) {
        check_size("the test file", body.len(), limits.test_file_bytes >> 20)?;
    }
    let Upload(bundle) = Upload::parse(body).map_err(|error| vec![*error])?;
    let bundle = bundle.with_limits(limits);
    let diagnostics = loadline_plan::validate(&bundle);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics.into());
    }
    Ok((HashedBundle::new(bundle), diagnostics))
}

/// Save a test
///
/// The body is a test file in any style, as JSON or YAML, or `{files: {path: text}}`. Changed files make a new version.
#[utoipa::path(tag = "tests", security(("role" = ["editor"])),
    params(("If-Match" = Option<String>, Header, description = "The `ETag` that the change was made from")),
    request_body(content((Upload = "application/json"), (String = "application/yaml"))),
    responses((status = 201, body = SavedTest), (status = 200, body = SavedTest),
        (status = 412, description = "Somebody else saved a version first")))]
#[put("/orgs/{org}/tests/{test}")]
async fn save_test(
    editor: Editor,
    name: Segment<Name>,
    request: HttpRequest,
    service: Data<Service>,
    body: LargeBody,
) -> Result<HttpResponse> {
    let limits = service.runs.limits();
    let body = body.read(&limits).await?;
    let (bundle, warnings) = off_the_runtime(move || read_test(&body, limits)).await?;
    let mut writer = editor.write().await?;
    let before = writer.test(&name.0).await?;
    check_preconditions(&request, before.as_ref())?;
    let test = writer.save_test(&name.0, &bundle).await?;
    writer.commit().await?;
    let status = if before.is_some() { StatusCode::OK } else { StatusCode::CREATED };
    Ok(HttpResponse::build(status).insert_header(etag(&test)).json(SavedTest { test, warnings }))
}

/// List tests
#[utoipa::path(tag = "tests", security(("role" = ["viewer"])), params(Paged), responses((status = 200, body = Page<Test>)))]
#[get("/orgs/{org}/tests")]
async fn list_tests(viewer: Viewer, paged: Paged) -> Result<Json<Page<Test>>> {
    Ok(Json(viewer.read().await?.tests(&paged.0).await?))
}

/// Read a test, with the files of its latest version
#[utoipa::path(tag = "tests", security(("role" = ["viewer"])), responses((status = 200, body = TestWithFiles)))]
#[get("/orgs/{org}/tests/{test}")]
async fn get_test(viewer: Viewer, name: Segment<Name>) -> Result<HttpResponse> {
    let mut reader = viewer.read().await?;
    let test = reader.test(&name.0).await?.or_not_found("test")?;
    let files = Files::from(&reader.bundle(&test.bundle).await?);
    Ok(HttpResponse::Ok().insert_header(etag(&test)).json(TestWithFiles { test, files }))
}

/// List a test's versions
#[utoipa::path(tag = "tests", security(("role" = ["viewer"])), params(Paged),
    responses((status = 200, body = Page<TestVersion>)))]
#[get("/orgs/{org}/tests/{test}/versions")]
async fn list_versions(viewer: Viewer, name: Segment<Name>, paged: Paged) -> Result<Json<Page<TestVersion>>> {
    let mut reader = viewer.read().await?;
    let test = reader.test(&name.0).await?.or_not_found("test")?;
    Ok(Json(reader.test_versions(test.id, &paged.0).await?))
}

/// Read one version of a test, with its files
#[utoipa::path(tag = "tests", security(("role" = ["viewer"])), responses((status = 200, body = VersionWithFiles)))]
#[get("/orgs/{org}/tests/{test}/versions/{version}")]
async fn get_version(viewer: Viewer, name: Segment<Name>, number: Segment<i64, 2>) -> Result<Json<VersionWithFiles>> {
    let mut reader = viewer.read().await?;
    let test = reader.test(&name.0).await?.or_not_found("test")?;
    let version = reader.test_version(test.id, number.0).await?.or_not_found("version")?;
    let files = Files::from(&reader.bundle(&version.bundle).await?);
    Ok(Json(VersionWithFiles { version, files }))
}
