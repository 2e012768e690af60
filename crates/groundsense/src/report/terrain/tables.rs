//! The figures of the terrain jobs.

use groundsense_learn::scores::Spread;

use crate::report::tables::{
    Table, classifiers, counted, duration, fitting, or_dash, p_value, percent, percent_spread,
};
use crate::terrain::{Comparison, Contender, Evaluation, Model, Scores, Suspect};

const SUSPECTS_SHOWN: usize = 20;

/// What training chose, its held-out scores, and the labels that it doubts.
pub fn model_tables(model: &Model) -> Vec<Table> {
    let (summary, chain) = (model.summary(), model.chain());
    let choice = format!(
        "{}.\nReads {} at {} Hz, in windows of {:.2} s, and answers every {:.2} s.",
        if chain.quick.is_some() { ", with a second look at half windows" } else { "" },
        model.channels().join(" "),
        chain.rate,
        chain.window() as f32 / chain.rate,
        chain.hop as f32 / chain.rate,
    );
    let recall = model
        .classes()
        .into_iter()
        .zip(&summary.recall)
        .map(|(class, &recall)| vec![class.into(), or_dash(recall, percent)]);
    let scores = format!(
        "Accuracy {} %, macro-F1 {} %, calibration error {:.3}, over {} windows of {}.\n\
         These folds also chose the parameters; `terrain evaluate` holds out groups that had no say.",
        percent(summary.accuracy),
        percent(summary.macro_f1),
        summary.calibration_error,
        summary.windows,
        counted(summary.groups, "group"),
    );
    let recalls = Table::new("Single windows, on held-out folds", &["class", "recall %"], 1, recall).noting(scores);
    [classifiers(&summary.tried, &choice), recalls]
        .into_iter()
        .chain(model.fitting().map(|own| fitting(own, "accuracy")))
        .chain(suspects(model.suspects()))
        .collect()
}

fn suspects(all: &[Suspect]) -> Option<Table> {
    let row = |own: &Suspect| {
        let place = own.manifest.as_ref().zip(own.line);
        let words = [&own.file, &own.label, &own.feels_like].map(String::clone);
        let numbers = [format!("{:.1}", own.start), format!("{:.1}", own.end), percent(own.confidence.into())];
        [&words[..], &[or_dash(place, |(file, line)| format!("{file}:{line}"))], &numbers].concat()
    };
    let header = ["file", "label", "feels like", "manifest", "start s", "end s", "sure %"];
    let rest = all.len().checked_sub(SUSPECTS_SHOWN).filter(|&rest| rest > 0);
    let note = format!(
        "Classifiers that never saw these stretches contradict their labels. A label may be wrong, or the ground unusual.{}",
        rest.map_or(String::new(), |rest| format!("\n--json lists {rest} more."))
    );
    (!all.is_empty())
        .then(|| Table::new("Labels to check", &header, 4, all.iter().take(SUSPECTS_SHOWN).map(row)).noting(note))
}

/// Each set of answers under its name: single, filtered, and then the splices.
pub fn named_scores(evaluation: &Evaluation) -> impl Iterator<Item = (String, &Scores)> {
    let spliced =
        evaluation.spliced.iter().map(|own| (format!("filtered, spliced every {} s", own.dwell), &own.scores));
    let recorded =
        [("single window".into(), &evaluation.single), ("filtered, as recorded".into(), &evaluation.filtered)];
    recorded.into_iter().chain(spliced)
}

/// The overall scores, the confusion with each class's recall, the delay, and the worst recordings.
pub fn evaluation_tables(evaluation: &Evaluation) -> Vec<Table> {
    let Evaluation { classes, single, filtered, delay, .. } = evaluation;
    let row = |name: String, scores: &Scores| {
        vec![
            name,
            percent(scores.accuracy),
            percent(scores.macro_f1),
            format!("{:.3}", scores.reliability.expected_error),
        ]
    };
    let rows = named_scores(evaluation).map(|(name, scores)| row(name, scores));
    let spread =
        evaluation.fold_spread.map(|spread| format!("\nSingle windows by fold: {} %.", percent_spread(spread)));
    let (still, unfamiliar) = (percent(evaluation.still), percent(evaluation.unfamiliar));
    let note = format!(
        "Scored: {}.{}\nStill: {still} % of windows. Unfamiliar: {unfamiliar} %.",
        evaluation.method,
        spread.unwrap_or_default()
    );
    let mut tables =
        vec![Table::new("Scores", &["answers", "accuracy %", "macro-F1 %", "calibration error"], 1, rows).noting(note)];

    let header: Vec<&str> = ["true class"]
        .into_iter()
        .chain(classes.iter().map(String::as_str))
        .chain(["recall %", "filtered %"])
        .collect();
    let of_class = |class: usize| {
        let counts = single.confusion.counts[class].iter().map(u64::to_string);
        let recalls = [single, filtered].map(|scores| or_dash(scores.recall[class], percent));
        [classes[class].clone()].into_iter().chain(counts).chain(recalls).collect()
    };
    tables.push(Table::new("Single windows, by the answer given", &header, 1, (0..classes.len()).map(of_class)));

    if delay.changes > 0 {
        let kind = if delay.spliced { "spliced" } else { "recorded" };
        let [median, slow] =
            [delay.median, delay.slow].map(|seconds| or_dash(seconds, |seconds| format!("{seconds:.2}")));
        let row = vec![kind.into(), delay.changes.to_string(), delay.missed.to_string(), median, slow];
        tables.push(Table::new(
            "Delay after a change of terrain",
            &["changes", "count", "missed", "median s", "90th percentile s"],
            1,
            [row],
        ));
    }
    if !evaluation.worst.is_empty() {
        let rows = evaluation.worst.iter().map(|own| {
            vec![
                own.file.clone(),
                format!("{} as {}", own.truth, own.taken_for),
                own.windows.to_string(),
                percent(own.accuracy),
            ]
        });
        tables.push(Table::new(
            "Recordings that went worst",
            &["file", "commonest mistake", "windows", "accuracy %"],
            2,
            rows,
        ));
    }
    tables
}

/// The paper's Table 1, the accuracy and confidence of single windows, and the paper's Table 2.
pub fn comparison_tables(comparison: &Comparison) -> Vec<Table> {
    let each = |cells: &dyn Fn(&Contender) -> Vec<String>| {
        comparison
            .contenders
            .iter()
            .map(|own| [vec![own.classifier.to_owned()], cells(own)].concat())
            .collect::<Vec<_>>()
    };
    let costs = each(&|own| {
        let times = [own.search_seconds, own.training_seconds, own.query_seconds].map(duration);
        [&[own.parameters.clone(), own.candidates.to_string()], &times[..], &[format!("{:.1}", own.bytes as f64 / 1e3)]]
            .concat()
    });
    let accuracies = each(&|own| {
        let confidence =
            |spread: Option<Spread>| or_dash(spread, |own| format!("{:.2} ± {:.2}", own.mean, own.deviation));
        let (right, wrong) = (confidence(own.right_confidence), confidence(own.wrong_confidence));
        vec![percent_spread(own.accuracy), percent(own.macro_f1), right, wrong, or_dash(own.p_values[0], p_value)]
    });
    let by_dwell = each(&|own| {
        own.dwells.iter().map(|at| format!("{} / {}", percent(at.single.mean), percent_spread(at.filtered))).collect()
    });
    let dwells = comparison.contenders.iter().take(1).flat_map(|own| &own.dwells);
    let dwell_names: Vec<String> = dwells.map(|at| format!("{} {}", at.dwell, comparison.dwell_unit)).collect();
    let dwell_header: Vec<&str> = ["classifier"].into_iter().chain(dwell_names.iter().map(String::as_str)).collect();
    let cost_header = ["classifier", "parameters", "candidates", "search", "training", "query", "size kB"];
    let accuracy_header =
        ["classifier", "accuracy %", "macro-F1 %", "confidence if right", "if wrong", "p against the best"];
    vec![
        Table::new("Cost", &cost_header, 2, costs).noting(format!(
            "{} windows of {} features; {}.",
            comparison.windows, comparison.features, comparison.method
        )),
        Table::new("Single windows", &accuracy_header, 1, accuracies).noting(
            "Accuracy is the mean ± deviation over folds.\n\
             p is from a two-tailed t-test paired by fold; * is below 1 %.",
        ),
        Table::new("Accuracy % by dwell: single / filtered", &dwell_header, 1, by_dwell).noting(
            "Held-out windows of one class are spliced into stretches of each dwell, and shuffled 20 times.\n\
             ± is over folds.",
        ),
    ]
}

/// The p-value of each pair of classifiers.
pub fn significance(comparison: &Comparison) -> Table {
    let header: Vec<&str> = [""].into_iter().chain(comparison.contenders.iter().map(|own| own.classifier)).collect();
    let row = |own: &Contender| {
        [own.classifier.to_owned()].into_iter().chain(own.p_values.iter().map(|&p| or_dash(p, p_value))).collect()
    };
    Table::new("p-values of each pair", &header, 1, comparison.contenders.iter().map(row))
}
