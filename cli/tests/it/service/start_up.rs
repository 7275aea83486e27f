use super::harness::{OPERATOR_KEY, Process, SECRET_KEY};
use super::{Backend, Service, on_both, samples};
use loadline_shop::Shop;
use loadline_testkit::free_port;
use serde_json::json;
use std::{fs, os::unix::fs::PermissionsExt, process::Command};

on_both!(
    a_wrong_secret_key_stops_start_up_and_a_rotated_one_does_not,
    each_role_runs_in_its_own_process,
    processes_may_start_together_on_a_new_database
);

#[track_caller]
fn refusal(command: &mut Command) -> String {
    let mut process = Process::spawn(command);
    assert_eq!(process.wait().code(), Some(2));
    assert!(!process.output().contains("panicked"));
    process.output()
}

#[test]
fn what_cannot_be_opened_is_named() {
    let service = Service::start(Backend::Sqlite);
    assert!(refusal(&mut service.command()).contains("in use"));

    let closed = format!("127.0.0.1:{}", free_port());
    let with = |flag: &str, value: &str| {
        refusal(service.command().args(["--listen", "127.0.0.1:0", flag, value]).env("LOADLINE_SECRET_KEY", SECRET_KEY))
    };
    let database = with("--database-url", &format!("postgres://me:hunter2@{closed}/loadline"));
    assert!(database.contains(&closed) && database.contains("refused") && !database.contains("hunter2"), "{database}");
    let redis = with("--redis-url", &format!("redis://:hunter2@{closed}"));
    assert!(redis.contains("Redis") && redis.contains(&closed) && !redis.contains("hunter2"), "{redis}");
    assert!(!with("--database-url", "mysql://me:hunter2@127.0.0.1/a").contains("hunter2"));
    assert!(with("--roles", "api,cook").contains("cook"));
    assert!(with("--lease", "0s").contains("--lease"));
    assert!(refusal(service.command().env("LOADLINE_BOOTSTRAP_KEY", "short")).contains("32 characters"));
    service.operator().get("tests").expect(200);
}

#[test]
fn an_empty_variable_counts_as_not_set() {
    let service = Service::prepare(Backend::Sqlite);
    let names = ["DATA_DIR", "DATABASE_URL", "ROLES", "LEASE", "PUBLIC_URL", "SLOTS", "REMIND_AFTER", "MAX_STEPS"];
    let process = Process::spawn(service.command().envs(names.map(|name| (format!("LOADLINE_{name}"), "")))).ready();
    assert!(process.output().contains("loadline-data/loadline.db"), "{}", process.output());
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    let service = Service::prepare(Backend::Sqlite);
    let file = service.data_dir().join("loadline.db");
    fs::create_dir(service.data_dir()).unwrap();
    fs::write(&file, "notes that somebody wants to keep").unwrap();
    assert!(refusal(&mut service.command()).contains("loadline.db"));
    assert_eq!(fs::read_to_string(file).unwrap(), "notes that somebody wants to keep");
}

#[test]
fn a_made_up_operators_key_is_shown_once_and_can_be_replaced() {
    let service = Service::prepare(Backend::Sqlite);
    let start = || Process::spawn(service.command().env_remove("LOADLINE_BOOTSTRAP_KEY")).ready();
    let first = start().output();
    let key = first.split_whitespace().find(|word| word.starts_with("llk_")).unwrap();
    let second = start();
    assert!(!second.output().contains("llk_"));
    service.operator().with_key(key).get("/orgs").expect(200);
    assert_eq!(fs::metadata(service.data_dir().join("secret.key")).unwrap().permissions().mode() & 0o777, 0o600);
    drop(second);

    let third = service.spawn(&[]);
    assert!(!third.output().contains(OPERATOR_KEY));
    service.operator().get("/orgs").expect(200);
    service.operator().with_key(key).get("/orgs").expect(401);
}

fn a_wrong_secret_key_stops_start_up_and_a_rotated_one_does_not(backend: Backend) {
    let service = Service::prepare(backend);
    let with_key = |key: &str| {
        let mut command = service.command();
        command.env("LOADLINE_SECRET_KEY", key);
        command
    };
    let new_key = "another-secret-key-of-enough-length";
    drop(Process::spawn(&mut with_key(SECRET_KEY)).ready());
    assert!(refusal(&mut with_key("")).contains("LOADLINE_SECRET_KEY"));
    assert!(refusal(&mut with_key(new_key)).contains("not the one"));

    drop(Process::spawn(with_key(new_key).env("LOADLINE_PREVIOUS_SECRET_KEY", SECRET_KEY)).ready());
    assert!(refusal(&mut with_key(SECRET_KEY)).contains("not the one"));
    let _process = Process::spawn(&mut with_key(new_key)).ready();
    service.operator().get("tests").expect(200);
}

fn each_role_runs_in_its_own_process(backend: Backend) {
    let (service, shop) = (Service::start_with(backend, &["--roles", "api"]), Shop::start());
    let editor = service.user("editor");
    editor.save_test("shop", samples::quick(&shop));
    let runs = [(); 4].map(|()| editor.start_run("shop", json!({})));
    assert_eq!(editor.get(&format!("runs/{}?wait=200ms", runs[0])).expect(200)["status"], "queued");

    let _others = ["scheduler", "worker", "worker"].map(|role| service.spawn(&["--roles", role]));
    for run in &runs {
        assert_eq!(editor.finished_run(run)["ending"], "completed");
    }
    assert_eq!(shop.total_requests(), 4 * samples::REQUESTS);
}

fn processes_may_start_together_on_a_new_database(backend: Backend) {
    let service = Service::prepare(backend);
    let roles = ["api", "scheduler", "scheduler", "worker", "worker", "worker"];
    let _processes = super::harness::at_once(roles.len(), |index| service.spawn(&["--roles", roles[index]]));
    assert_eq!(service.operator().list("/orgs").len(), 1);
}
