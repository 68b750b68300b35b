use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

fn built(root: &Path, name: &str, files: &[(&str, &str)]) -> Manifest {
    let folder = root.canonicalize().unwrap().join(name);
    fs::create_dir_all(folder.join("css")).unwrap();
    for (name, text) in files {
        fs::write(folder.join(name), text).unwrap();
    }
    Manifest::of(&folder, &[]).unwrap()
}

#[test]
fn each_changed_file_is_one_block() {
    let root = tempfile::tempdir().unwrap();
    let target = PublishDir::at(&root.path().join("site"));
    let old = built(
        root.path(),
        "old",
        &[
            ("index.html", "a\nb\n"),
            ("gone", "END_FILE"),
            ("same", "s"),
        ],
    );
    target.stage(&old).unwrap().swap_in("1").unwrap();
    let new = built(
        root.path(),
        "new",
        &[("index.html", "a\nc\n"), ("css/logo", "\0"), ("same", "s")],
    );
    let changes = target.stage(&new).unwrap().changes();
    let (binary, rest) = changes.split_once("END_FILE\n").unwrap();
    assert!(
        binary.starts_with("FILE: css/logo\nADDED: (1 bytes, sha256 6e340b9c"),
        "{binary}"
    );
    assert_eq!(
        rest,
        "FILE: gone\nREMOVED: END_FILE\nEND_FILE\nFILE: index.html\nREMOVED: b\nADDED: c\nEND_FILE\n"
    );
}

#[test]
fn a_release_that_reads_back_wrong_is_taken_out_again() {
    let root = tempfile::tempdir().unwrap();
    let target = PublishDir::at(&root.path().join("site"));
    let [old, new] = ["old", "new"].map(|name| built(root.path(), name, &[("index.html", name)]));
    target.stage(&old).unwrap().swap_in("1").unwrap();
    let staged = target.stage(&new).unwrap();
    fs::write(staged.staging.join("index.html"), "rot").unwrap();
    assert!(
        staged
            .swap_in("2")
            .unwrap_err()
            .error
            .ends_with("site/index.html differs from the build")
    );
    assert_eq!(
        (
            fs::read_to_string(target.dir.join("index.html")).unwrap(),
            target.commit()
        ),
        ("old".into(), Some("1".into()))
    );
}

#[test]
fn files_that_the_crew_never_published_are_kept() {
    let root = tempfile::tempdir().unwrap();
    let target = PublishDir::at(&root.path().join("site"));
    let build = built(root.path(), "new", &[("index.html", "new")]);
    built(root.path(), "site", &[("notes", "mine")]);
    let kept = ["1", "2", "3"].map(|commit| target.stage(&build).unwrap().swap_in(commit).unwrap());
    assert_eq!(kept, [Some(target.beside("original-1")), None, None]);
    assert_eq!(
        fs::read_to_string(target.beside("original-1").join("notes")).unwrap(),
        "mine"
    );
}

#[test]
fn files_that_were_added_or_edited_after_a_release_are_kept() {
    let root = tempfile::tempdir().unwrap();
    let target = PublishDir::at(&root.path().join("site"));
    let build = built(root.path(), "new", &[("index.html", "new")]);
    let publish = || target.stage(&build).unwrap().swap_in("1").unwrap();
    publish();
    for name in ["upload", "index.html"] {
        fs::write(target.dir.join(name), "mine").unwrap();
        let kept = publish().unwrap();
        assert_eq!([publish(), publish()], [None, None]);
        assert_eq!(fs::read_to_string(kept.join(name)).unwrap(), "mine");
    }
}

#[test]
fn a_reader_always_finds_a_whole_file() {
    let root = tempfile::tempdir().unwrap();
    let target = PublishDir::at(&root.path().join("site"));
    let is_done = AtomicBool::new(false);
    let texts = ["a", "b"].map(|letter| letter.repeat(50_000));
    let builds = [0, 1].map(|n| built(root.path(), &n.to_string(), &[("css/all", &texts[n])]));
    let publish = |n: usize| target.stage(&builds[n % 2]).unwrap().swap_in("1").unwrap();
    publish(0);
    // One release each: a reader that is slower than two finds its folder gone.
    for n in 1..20 {
        is_done.store(false, Ordering::SeqCst);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(Ordering::SeqCst) {
                    assert!(
                        texts.contains(&fs::read_to_string(target.dir.join("css/all")).unwrap())
                    );
                }
            });
            publish(n);
            is_done.store(true, Ordering::SeqCst);
        });
    }
}

#[test]
fn only_links_that_stay_in_the_build_are_published() {
    let root = tempfile::tempdir().unwrap();
    for (n, (target, is_stray)) in [
        ("../a", false),
        ("/etc/passwd", true),
        ("../..", true),
        ("../../3/a", true),
    ]
    .iter()
    .enumerate()
    {
        built(root.path(), &n.to_string(), &[("a", "a")]);
        symlink(target, root.path().join(format!("{n}/css/link"))).unwrap();
        assert_eq!(
            built(root.path(), &n.to_string(), &[])
                .stray_link()
                .is_some(),
            *is_stray,
            "{target}"
        );
    }
}
