//! The clips that lead to a model of one's own.

use std::fs;

use groundsense::vehicle::ClipOptions;
use groundsense::{Notice, Observer};
use groundsense_formats::audacity;

use super::*;

#[test]
fn clips_lead_to_a_model_of_ones_own() {
    let (site, passes) =
        (Site::new(), (0..40).map(|at| [CAR, TRUCK][at % 2].at(5.0 + 7.0 * at as f64)).collect::<Vec<_>>());
    site.write("=road.wav", wav(&roadside::scene(&passes, 285.0, 1)));
    let into = |folder, options| {
        site.count("=road.wav", &CountOptions { clips: Some(ClipOptions::new(site.path(folder))), ..options })
    };
    let table = |name: &str| parse(&fs::read_to_string(site.path(name)).unwrap());
    let truth =
        |row: &Row| ["car", "truck"][((row["source_time"].parse::<f64>().unwrap() - 5.0) / 7.0).round() as usize % 2];

    into("first", CountOptions::default()).done();
    let (rows, audit) = (table("first/manifest.csv"), table("first/audit.csv"));
    assert!((rows.len(), audit.len()) == (34, 6) && numbers(&rows, "likeness").is_sorted());
    let changes = rows.windows(2).filter(|pair| truth(&pair[0]) != truth(&pair[1])).count();
    assert!(changes < 10, "like clips are not together: {changes} changes");
    assert_eq!(fs::read_to_string(site.path("first/=road.txt")).unwrap().matches("? audit").count(), 6);
    site.train_on("first/manifest.csv", &TrainOptions::default()).fails_with("no clip has a label");
    for (name, rows) in [("manifest", &rows), ("audit", &audit)] {
        let lines = rows.iter().map(|row| format!("{},{},{}\n", row["file"], truth(row), row["group"]));
        site.write(
            &format!("first/{name}.csv"),
            lines.fold("file,label,group\n".to_owned(), |text, line| text + &line),
        );
    }
    into("first", CountOptions::default()).fails_with("give the clips a new or empty folder");
    let model = site.train_on("first/manifest.csv", &TrainOptions::default()).done();
    let classifier = Classifier::new(&model);
    let scored = site
        .listen("first/audit.csv", |data, notices| vehicle::evaluate_model(&classifier, data, None, notices))
        .done();
    assert!(scored.scores.accuracy > 0.8 && scored.scores.confusion.total() == 6);

    assert_eq!(
        site.count("", &CountOptions::default()).noting("clips of an earlier count were left out: 40").0.len(),
        40
    );
    into("second", CountOptions { classifier: Some(classifier), ..CountOptions::default() }).done();
    let rows = table("second/manifest.csv");
    assert!(numbers(&rows, "confidence").is_sorted() && rows.iter().all(|row| row["label"] == truth(row)));
    assert_eq!(column(&table("second/audit.csv"), "label"), [""; 6]);
}

#[cfg(unix)]
#[test]
fn odd_names_stay_text_and_nothing_is_written_outside_the_folder() {
    let (site, sound) = (Site::new(), wav(&roadside::scene(&[CAR.at(4.0), TRUCK.at(11.0)], 15.0, 1)));
    let long = format!("{}.wav", "ä".repeat(125));
    let names = ["...wav", "..\\..\\up.wav", "=\"a\",b\n.wav", "a/same.wav", "b/same.wav", "a/same-002.wav", &long];
    let paths = names.map(|name| site.write(&format!("road/{name}"), &sound));
    let clips = Some(ClipOptions { audit: 0.0, ..ClipOptions::new(site.path("out/clips")) });
    let options = CountOptions { clips, classifier: Some(Classifier::new(&ODD_MODEL)), ..CountOptions::default() };
    let count = || {
        let count = |notices: &Notices| {
            with_rows(|rows| vehicle::count(&Data::open_sounds(&paths, notices)?, &options, rows, notices))
        };
        site.attempt(count).done();
        let files = fs::read_dir(site.path("out/clips")).unwrap().map(|found| found.unwrap().path());
        files.partition::<Vec<_>, _>(|path| path.extension().unwrap() == "wav")
    };
    let (clips, others) = count();
    assert_eq!((clips.len(), others.len(), fs::read_dir(site.path("out")).unwrap().count()), (14, 9, 1));
    for path in others.iter().filter(|path| path.extension().unwrap() == "txt") {
        let labels = audacity::read(path).unwrap();
        assert!(labels.len() == 2 && labels.iter().all(|own| ODD_CLASSES.contains(&own.label.as_deref().unwrap())));
    }
    let manifest = fs::read_to_string(site.path("out/clips/manifest.csv")).unwrap();
    assert!(manifest.contains(",'=1+1") && !manifest.contains(",=") && !manifest.contains(",\"="), "{manifest}");
    let listed = site.listen("out/clips/manifest.csv", |data, _| Ok(data.entries().to_vec())).done();
    assert!(listed.len() == 14 && listed.iter().all(|entry| clips.contains(&entry.path)));

    // A run that was cut short has left clips, and one is a link to a recording.
    others.iter().chain(&clips[..1]).for_each(|path| fs::remove_file(path).unwrap());
    std::os::unix::fs::symlink(&paths[0], &clips[0]).unwrap();
    assert!(count().0.len() == 14 && fs::read(&paths[0]).unwrap() == sound);
}

#[test]
fn labels_that_are_written_during_a_count_are_kept() {
    struct Labeller<'a>(&'a Site);
    impl Observer for Labeller<'_> {
        fn notice(&self, _: Notice) {}
        fn progress(&self, _: &str, _: usize, _: usize) {
            ["clips/manifest.csv", "clips/road.txt"].iter().for_each(|name| drop(self.0.write(name, "mine")));
        }
    }
    let site = Site::new();
    site.write("road.wav", wav(&roadside::scene(&cars(&[4.0]), 8.0, 1)));
    let options = CountOptions { clips: Some(ClipOptions::new(site.path("clips"))), ..CountOptions::default() };
    site.listen("road.wav", |data, _| with_rows(|rows| vehicle::count(data, &options, rows, &Labeller(&site)))).done();
    let read = |name| fs::read_to_string(site.path("clips").join(name)).unwrap();
    assert_eq!(["manifest.csv", "road.txt"].map(read), ["mine"; 2]);
    assert_eq!(["manifest-2.csv", "road-2.txt"].map(|name| read(name).lines().count()), [2, 1]);
}
