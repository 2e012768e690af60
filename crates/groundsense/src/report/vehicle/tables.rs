//! The figures of the vehicle jobs.

use groundsense_core::sound::{RATE, Recipe};

use crate::report::tables::{Table, classifiers, counted, duration, or_dash, p_value, percent, percent_spread};
use crate::scores::{Confusion, Spread};
use crate::vehicle::{Check, Comparison, Contender, Count, Evaluation, Interval, Model};

fn header<'a>(first: &[&'a str], classes: &'a [String], last: &[&'a str]) -> Vec<&'a str> {
    first.iter().copied().chain(classes.iter().map(String::as_str)).chain(last.iter().copied()).collect()
}

/// A true class's name, its answers and its recall.
fn answers(classes: &[String], confusion: &Confusion, class: usize) -> Vec<String> {
    let counts = confusion.counts[class].iter().map(u64::to_string);
    [classes[class].clone()].into_iter().chain(counts).chain([or_dash(confusion.recall(class), percent)]).collect()
}

fn by_class(title: &str, classes: &[String], confusion: &Confusion) -> Table {
    let row = |class| [answers(classes, confusion, class), vec![or_dash(confusion.precision(class), percent)]].concat();
    Table::new(title, &header(&["true class"], classes, &["recall %", "precision %"]), 1, (0..classes.len()).map(row))
}

/// What training chose, and its held-out scores.
pub fn model_tables(model: &Model) -> Vec<Table> {
    let (summary, recipe, columns) = (model.summary(), model.chain().recipe, model.columns());
    let reads = format!(
        ".\nReads {}{:.1} s around the loudest moment, of sound at {} Hz or more{}.",
        if recipe == Recipe::Paper { "the paper's six features of " } else { "" },
        recipe.window() as f64 / f64::from(RATE),
        recipe.least_rate(),
        if columns.is_empty() { String::new() } else { format!(", and a trigger's {}", columns.join(", ")) },
    );
    let scores = format!(
        "Macro-F1 {} %, accuracy {} %, calibration error {:.3}, over {} clips of {}.\n\
         These folds also chose the parameters; `vehicle evaluate` holds out groups that had no say.",
        percent(summary.macro_f1),
        percent(summary.accuracy),
        summary.calibration_error,
        summary.clips,
        counted(summary.groups, "group"),
    );
    let classes: Vec<String> = model.classes().into_iter().map(String::from).collect();
    let clips = by_class("Held-out clips, by the answer given", &classes, &summary.confusion).noting(scores);
    let budget = model.fitting().map(|own| crate::report::tables::fitting(own, "macro-F1"));
    [classifiers(&summary.tried, &reads), clips].into_iter().chain(budget).collect()
}

/// The overall scores, the confusion with each class's recall, and what went worst.
pub fn evaluation_tables(evaluation: &Evaluation) -> Vec<Table> {
    let Evaluation { classes, scores, method, worst, mistakes, .. } = evaluation;
    let error = format!("{:.3}", scores.reliability.expected_error);
    let row = vec![scores.confusion.total().to_string(), percent(scores.macro_f1), percent(scores.accuracy), error];
    let spread = evaluation.fold_spread.map(|spread| format!("\nMacro-F1 by fold: {} %.", percent_spread(spread)));
    let note = format!(
        "Scored: {method}.{}\nUnfamiliar: {} % of clips.",
        spread.unwrap_or_default(),
        percent(evaluation.unfamiliar)
    );
    let groups = worst.iter().map(|own| vec![own.group.clone(), own.clips.to_string(), percent(own.accuracy)]);
    let mistakes = mistakes.iter().map(|own| {
        let clip = own.time.map_or_else(|| own.file.clone(), |time| format!("{} at {time:.1} s", own.file));
        vec![clip, format!("{} as {}", own.truth, own.taken_for), format!("{:.2}", own.confidence)]
    });
    let tables = [
        Table::new("Scores", &["clips", "macro-F1 %", "accuracy %", "calibration error"], 0, [row]).noting(note),
        by_class("Clips, by the answer given", classes, &scores.confusion),
        Table::new("Groups that went worst", &["group", "clips", "accuracy %"], 1, groups),
        Table::new("The most confident mistakes", &["clip", "mistake", "confidence"], 2, mistakes)
            .noting("Listen to these first: the label may be what is wrong."),
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
}

fn microseconds(spread: Spread) -> String {
    format!("{:.2} ± {:.2}", 1e6 * spread.mean, 1e6 * spread.deviation)
}

/// The accuracy of the paper's Figure 3, and its Tables I to IV.
pub fn comparison_tables(comparison: &Comparison) -> Vec<Table> {
    let Comparison { classes, contenders, clips, features, method, .. } = comparison;
    let each = |cells: &dyn Fn(&Contender) -> Vec<String>| {
        contenders.iter().map(|own| [vec![own.classifier.to_owned()], cells(own)].concat()).collect::<Vec<_>>()
    };
    let scores = each(&|own| {
        vec![own.parameters.clone(), percent_spread(own.accuracy), percent(own.macro_f1), or_dash(own.p_value, p_value)]
    });
    let extraction = comparison
        .feature_times
        .iter()
        .map(|own| [own.feature.to_owned()].into_iter().chain(own.seconds.iter().copied().map(microseconds)).collect());
    let costs = each(&|own| {
        vec![microseconds(own.query_seconds), duration(own.training_seconds), format!("{:.1}", own.bytes as f64 / 1e3)]
    });
    let totals = each(&|own| {
        let times = own.total_seconds.iter().map(|seconds| format!("{:.3}", 1e3 * seconds));
        times.chain([format!("{:.3}", 100.0 * own.deadline_share)]).collect()
    });
    let confusions = contenders.iter().flat_map(|own| {
        let name = |class| if class == 0 { own.classifier.to_owned() } else { String::new() };
        (0..classes.len()).map(move |class| [vec![name(class)], answers(classes, &own.confusion, class)].concat())
    });
    vec![
        Table::new(
            "Accuracy",
            &["classifier", "parameters", "accuracy %", "macro-F1 %", "p against the best"],
            2,
            scores,
        )
        .noting(format!(
            "{clips} clips of {features} features; {method}.\n\
             ± is over folds. p is from a two-tailed t-test on their macro-F1; * is below 1 %."
        )),
        Table::new("Table I: extraction time for a clip, in µs", &header(&["feature"], classes, &[]), 1, extraction)
            .noting("Mean ± deviation. Each row is timed by itself, with the resampling and the FFT that it needs."),
        Table::new("Table II: classification time", &["classifier", "query µs", "training", "size kB"], 1, costs),
        Table::new(
            "Table III: extraction and classification time, in ms",
            &header(&["classifier"], classes, &["% of the 1000 ms deadline"]),
            1,
            totals,
        ),
        Table::new(
            "Table IV: confusion",
            &header(&["classifier", "true class"], classes, &["recall %"]),
            2,
            confusions,
        ),
    ]
}

/// `h:mm:ss`
pub fn elapsed(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
}

pub fn start_of(interval: &Interval) -> String {
    interval.clock.as_ref().map_or_else(|| elapsed(interval.moments.start), |[start, _]| start.replace('T', " "))
}

fn check_tables(check: &Check) -> [Table; 2] {
    let counts = [check.truth, check.found, check.missed, check.false_alarms].map(|count| count.to_string());
    let error = or_dash(check.count_error, |error| format!("{:+.1}", 100.0 * error));
    let row =
        counts.into_iter().chain([or_dash(check.event_f1, percent), error, or_dash(check.class_accuracy, percent)]);
    let names = ["truth", "found", "missed", "false", "event F1 %", "count error %", "right class %"];
    let how = if check.hits.is_some() {
        "A match is within 2 s."
    } else {
        "Totals hide a miss that a false detection makes up for."
    };
    let classes = check
        .classes
        .iter()
        .map(|own| vec![own.class.clone(), own.truth.to_string(), or_dash(own.found, |found| found.to_string())]);
    [
        Table::new("Against the truth", &names, 0, [row.collect()])
            .noting(format!("Over the {} of sound that the truth covers. {how}", elapsed(check.seconds))),
        Table::new("By class", &["class", "truth", "found"], 1, classes)
            .noting("Here an overlap counts as its likeliest class."),
    ]
}

/// The totals of a count, and its scores against a truth.
pub fn count_tables(count: &Count) -> Vec<Table> {
    let Count { classes, tally, recordings, .. } = count;
    let [rightward, leftward] = tally.directions;
    let others = [
        ("overlap", Some(tally.overlap)),
        ("trigger without a sound", count.no_trigger.map(|_| tally.no_sound)),
        ("all vehicles", Some(tally.total)),
        ("left to right", (rightward + leftward > 0).then_some(rightward)),
        ("right to left", (rightward + leftward > 0).then_some(leftward)),
        ("sound without a trigger", count.no_trigger),
    ];
    let all = classes.iter().map(String::as_str).zip(tally.by_class.iter().copied());
    let row = |(name, count): (&str, u64)| {
        let hourly = or_dash((tally.recorded > 0.0).then_some(count as f64 * 3600.0 / tally.recorded), |own| {
            format!("{own:.1}")
        });
        vec![name.into(), count.to_string(), hourly]
    };
    let rows = all.chain(others.into_iter().filter_map(|(name, count)| Some((name, count?)))).map(row);
    let note = format!(
        "{} of sound in {}{}.{}",
        elapsed(tally.recorded),
        counted(*recordings, "recording"),
        count.began.as_ref().map(|began| format!(", from {}", began.replace('T', " "))).unwrap_or_default(),
        if count.counted_before > 0.0 {
            format!("\nThe database already held another {}.", elapsed(count.counted_before))
        } else {
            String::new()
        },
    );
    let checks = count.check.iter().flat_map(check_tables).filter(|table| !table.rows.is_empty());
    [Table::new("Vehicles", &["", "count", "per hour"], 1, rows).noting(note)].into_iter().chain(checks).collect()
}

/// Each interval's counts, with their ranges.
pub fn intervals(count: &Count) -> Table {
    let ranged = |count: u64, range: Option<&[u64; 2]>| {
        range.map_or(count.to_string(), |[low, high]| format!("{count} ({low}–{high})"))
    };
    let row = |own: &Interval| {
        let classes =
            own.tally.by_class.iter().zip(&own.class_ranges).map(|(&count, range)| ranged(count, Some(range)));
        let counts = [ranged(own.tally.total, own.total_range.as_ref())]
            .into_iter()
            .chain(classes)
            .chain([own.tally.overlap.to_string()]);
        let counts = counts.map(|text| if own.tally.recorded > 0.0 { text } else { "-".into() });
        [start_of(own), percent(own.coverage())].into_iter().chain(counts).collect()
    };
    let note = match (count.classes.is_empty(), count.check.is_some()) {
        (true, false) => "",
        (false, false) => {
            "A range holds the true count about 95 times in 100, by the model's held-out confusion. It takes the detector to be right."
        }
        (_, true) => {
            "A range holds the true count about 95 times in 100, by the missed and false detections and any model's held-out confusion."
        }
    };
    Table::new(
        "Intervals",
        &header(&["start", "recorded %", "total"], &count.classes, &["overlap"]),
        1,
        count.intervals.iter().map(row),
    )
    .noting(note)
}
