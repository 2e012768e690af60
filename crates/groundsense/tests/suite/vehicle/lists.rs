//! Triggers and truths.

use groundsense::vehicle::TriggerFile;

use super::*;

fn triggers(site: &Site, name: &str) -> Option<TriggerFile> {
    Some(TriggerFile { path: site.path(name), ..TriggerFile::default() })
}

#[test]
fn triggers_choose_the_vehicles_and_what_has_no_match_is_reported() {
    let site = Site::new();
    site.write(
        "20260514_080000.wav",
        wav(&roadside::scene(&[CAR.at(5.0), CAR.at(15.0), TRUCK.at(25.0), CAR.at(45.0)], 55.0, 1)),
    );
    site.write("seconds.csv", "id,time,speed\n1,5.4,50\n2,24.5,40\n3,35,60\n4,44.8,\n5,45.3,70\n6,99,1\n");
    site.write("clock.csv", "Time;Speed (km/h)\n08:00:05.4;50\n08:00:24.5;40\n2026-05-14 08:00:35;60\n8:00:44.8;\n8:00:45.3;70\n8:01:39;1\n");
    for list in ["seconds.csv", "clock.csv"] {
        let outcome = site.count("20260514_080000.wav", &CountOptions { triggers: triggers(&site, list), ..named() });
        for notice in [
            "line 7: 1 of the 6 rows lie outside what was recorded",
            "no vehicle was heard: 1, at 35.0 s",
            "not counted: 1, at 1",
        ] {
            assert!(outcome.notices.contains(notice), "{}", outcome.notices);
        }
        let (rows, _) = outcome.done();
        assert_times(numbers(&rows, "time"), &[5.0, 25.0, 35.0, 45.0, 45.3]);
        assert_eq!(column(&rows, "status"), ["ok", "ok", "no_sound", "overlap", "overlap"]);
        assert_eq!((column(&rows, "label")[..2].to_vec(), rows[0].len()), (vec!["car", "truck"], 11));
    }
    site.write("wrong.csv", "time\n2026-05-14 11:00:05\n");
    site.count("20260514_080000.wav", &CountOptions { triggers: triggers(&site, "wrong.csv"), ..named() })
        .fails_with("the zone");
}

#[test]
fn a_triggers_length_tells_apart_what_sounds_alike() {
    let (site, times) = (Site::new(), (0..40).map(|at| 5.0 + 6.0 * f64::from(at)).collect::<Vec<_>>());
    let kind = |at: usize| if at.is_multiple_of(3) { ("van", 6.0) } else { ("car", 4.3) };
    let lines = |line: &dyn Fn(usize, f64) -> String| {
        times.iter().enumerate().map(|(at, &time)| line(at, time)).collect::<String>()
    };
    site.write(
        "laser.csv",
        "time,length\n".to_owned() + &lines(&|at, time| format!("{time},{}\n", kind(at).1 + 0.1 * (at % 5) as f64)),
    );
    site.write("a.txt", lines(&|at, time| format!("{time}\t{time}\t{}\n", kind(at).0)));
    [("a.wav", 1), ("b.wav", 2)]
        .iter()
        .for_each(|(name, seed)| drop(site.write(name, wav(&roadside::scene(&cars(&times), 245.0, *seed)))));
    let model = site
        .train_on("a.wav", &TrainOptions { triggers: triggers(&site, "laser.csv"), ..TrainOptions::default() })
        .done();
    let options = CountOptions { classifier: Some(Classifier::new(&model)), ..CountOptions::default() };
    site.count("b.wav", &options).fails_with("also reads length from triggers");
    let (rows, _) = site.count("b.wav", &CountOptions { triggers: triggers(&site, "laser.csv"), ..options }).done();
    assert_eq!(column(&rows, "label"), (0..40).map(|at| kind(at).0).collect::<Vec<_>>());
}

#[test]
fn a_truth_of_events_or_totals_scores_the_count() {
    let site = Site::new();
    site.write(
        "road.wav",
        wav(&roadside::scene(&[CAR.at(5.0), CAR.at(15.0), TRUCK.at(25.0), CAR.at(45.0), CAR.at(200.0)], 300.0, 1)),
    );
    let check = |text: &str| {
        let options = CountOptions { truth: Some(site.write("truth.csv", text)), interval: Some(60.0), ..named() };
        let (rows, count) = site.count("road.wav", &options).done();
        assert!(numbers(&rows, "total_high")[0] > 4.0);
        count.check.unwrap()
    };
    // Whoever counted left after a minute.
    let events = check("time,class\n5.5,Car\n0:25,car\n35,truck\n44,car\n");
    assert_eq!(
        (events.truth, events.found, events.hits, events.missed, events.false_alarms),
        (4.0, 4.0, Some(3.0), 1.0, 1.0)
    );
    assert_eq!((events.event_f1, events.class_accuracy, events.seconds), (Some(0.75), Some(2.0 / 3.0), 46.0));
    for text in [
        "start,end,car,truck\n0,30,3,1\n30,60,1,0\n",
        "from,to,class,count\n0,60,car,4\n0,60,truck,1\n0,60,Total,5\n",
        "id,start (min),end (min),car,truck,temperature\n1,0,1,4,1,18\n2,4,9,30,2,19\n,,,34,3,\n",
    ] {
        let totals = check(text);
        assert_eq!((totals.truth, totals.found, totals.count_error, totals.hits), (5.0, 4.0, Some(-0.2), None));
        assert_eq!((totals.classes[0].truth, totals.classes[0].found), (4.0, Some(3.0)));
    }
    assert_eq!(check("start,end,speed\n4,6,50\n14,16,48\n").hits, Some(2.0));
    assert_eq!(check("total\n5\n").count_error, Some(0.0));
}
