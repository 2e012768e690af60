use groundsense::cost::{self, CostKind, Model, Preset, TrainOptions};
use groundsense::robots::{Machine, ROVER, WALKER};
use groundsense::{Grid, report};

use super::{FIELD, ROVERS_MODEL, predict, rewritten, score_elsewhere, site, train};

fn taught(machine: Machine, teachers: Vec<&Model>) -> TrainOptions<'_> {
    TrainOptions { teachers, ..TrainOptions::new(CostKind::Velocity, machine.footprint) }
}

/// Green to the west and red to the east.
fn painted() -> Grid {
    let colour = |at: usize| if at % FIELD.place.cols < FIELD.place.cols / 2 { [60, 160, 60] } else { [170, 70, 50] };
    Grid { colours: Some((0..FIELD.values.len()).map(colour).collect()), ..FIELD.clone() }
}

#[test]
fn a_teacher_helps_after_half_a_minute() {
    let rmse = |teachers: &[&Model]| -> f64 {
        let model = |seed| train(&WALKER.drive(&FIELD, 3, seed), &FIELD, taught(WALKER, teachers.into())).done();
        (2..5).map(|seed| score_elsewhere(&model(seed), WALKER).rmse).sum()
    };
    let (direct, transferred) = (rmse(&[]), rmse(&[&ROVERS_MODEL]));
    assert!(transferred < 0.95 * direct, "{transferred} {direct}");
}

#[test]
fn a_misleading_teacher_is_dropped_and_a_good_one_kept() {
    // It is told to hurry downhill, where it cannot.
    let perverse = rewritten(&ROVER.drive(&FIELD, 30, 1), "", |row| row[8] *= 1.0 + 30.0 * row[6].max(0.0));
    let (misleading, trail) = (train(&perverse, &FIELD, taught(ROVER, vec![])).done(), WALKER.drive(&FIELD, 12, 2));
    let model = train(&trail, &FIELD, taught(WALKER, vec![&misleading, &ROVERS_MODEL])).done();
    let [bad, good] = &model.summary().teachers[..] else { panic!() };
    assert!(bad.weight == 0.0 && good.weight > 0.0 && good.agreement.unwrap() > 0.6, "{bad:?} {good:?}");
    let cost = |teachers| predict(&train(&trail, &FIELD, taught(WALKER, teachers)).done(), &FIELD, [5.0, 5.0, 1.0]);
    assert_eq!(cost(vec![&misleading]), cost(vec![]));
}

#[test]
fn a_misleading_teacher_of_the_same_size_does_no_harm_after_half_a_minute() {
    let perverse = rewritten(&ROVER.drive(&FIELD, 30, 1), "", |row| row[8] *= 1.5 + 30.0 * row[5].abs());
    let misleading = train(&perverse, &FIELD, taught(ROVER, vec![])).done();
    let rmse = |teachers: &[&Model]| -> f64 {
        let model = |seed| train(&ROVER.drive(&FIELD, 3, seed), &FIELD, taught(ROVER, teachers.into())).done();
        (2..5).map(|seed| score_elsewhere(&model(seed), ROVER).rmse).sum()
    };
    let (direct, misled) = (rmse(&[]), rmse(&[&misleading]));
    assert!(misled < 1.1 * direct, "{misled} {direct}");
}

#[test]
fn a_robots_last_model_hands_on_what_it_knew() {
    let next = train(&ROVER.drive(&FIELD, 2, 5), &FIELD, taught(ROVER, vec![&ROVERS_MODEL])).done();
    let last = train(&ROVER.drive(&FIELD, 2, 6), &FIELD, taught(ROVER, vec![&next])).done();
    assert!(score_elsewhere(&last, ROVER).rmse < 1.2 * score_elsewhere(&ROVERS_MODEL, ROVER).rmse);
    assert!(last.limits().step >= ROVERS_MODEL.limits().step && last.limits().slope >= ROVERS_MODEL.limits().slope);
}

#[test]
fn a_teacher_of_another_kind_does_no_harm() {
    let slopes = |teachers| TrainOptions { kind: CostKind::Slope, ..taught(WALKER, teachers) };
    let rmse =
        |teachers| score_elsewhere(&train(&WALKER.drive(&FIELD, 12, 2), &FIELD, slopes(teachers)).done(), WALKER).rmse;
    assert!(rmse(vec![&ROVERS_MODEL]) < 1.1 * rmse(vec![]));
}

#[test]
fn colour_is_learned_and_transfers_both_ways() {
    // The red half is twice as slow, which no height shows.
    let muddy = rewritten(&ROVER.drive(&FIELD, 40, 3), "", |row| row[8] *= if row[2] > 10.0 { 2.0 } else { 1.0 });
    for preset in [Preset::Default, Preset::Paper] {
        let options = |teachers| TrainOptions {
            preset,
            epochs: (preset == Preset::Paper).then_some(40),
            ..taught(ROVER, teachers)
        };
        let plain = train(&muddy, &FIELD, options(vec![])).done();
        let coloured = train(&muddy, &painted(), options(vec![&plain])).done();
        let plain_again = train(&muddy, &FIELD, options(vec![&coloured])).done();
        let flat = Grid { values: vec![0.0; FIELD.values.len()], ..painted() };
        let contrast = |model| {
            [15.0, 5.0].map(|x| predict(model, &flat, [x, 10.0, 0.0]).unwrap().cost).into_iter().reduce(|a, b| a / b)
        };
        assert!(contrast(&coloured).unwrap() > 1.4, "{preset:?} {:?}", contrast(&coloured));
        assert_eq!(contrast(&plain_again), Some(1.0));
    }
}

#[test]
fn frozen_layers_stay_the_teachers_across_footprints() {
    let paper = |machine, teachers, freeze| TrainOptions {
        preset: Preset::Paper,
        epochs: Some(5),
        freeze,
        ..taught(machine, teachers)
    };
    let teacher = train(&ROVER.drive(&FIELD, 10, 1), &FIELD, paper(ROVER, vec![], 0)).done();
    let trail = WALKER.drive(&FIELD, 10, 2);
    let student = train(&trail, &FIELD, paper(WALKER, vec![&teacher], 2)).done();
    let [theirs, own] = [&teacher, &student].map(|model| model.chain().regression.networks[0].unwrap());
    let same: Vec<bool> = theirs.layers().zip(own.layers()).map(|(a, b)| a.0.weights == b.0.weights).collect();
    assert_eq!(same, [true, true, false, false]);
    train(&trail, &FIELD, paper(WALKER, vec![&teacher], 4)).fails_with("at most its 3 hidden layers");
    train(&trail, &FIELD, taught(WALKER, vec![&teacher])).fails_with("both have --preset paper, or neither");
}

#[test]
fn evaluation_compares_direct_and_transferred_learning() {
    let (site, maps) = site(&WALKER.drive(&FIELD, 10, 2), &FIELD);
    let options = TrainOptions { maps, ..taught(WALKER, vec![&ROVERS_MODEL]) };
    let evaluation = site.run("trail.csv", |data, notices| cost::evaluate(data, &options, notices)).done();
    let transfer = evaluation.transfer.as_ref().unwrap();
    let seconds: Vec<f64> = transfer.by_amount.iter().map(|own| own.seconds.round()).collect();
    assert_eq!((seconds, transfer.by_amount[1].transferred), (vec![36.0, 73.0], evaluation.rmse));
    assert!(transfer.by_epochs[0].transferred < transfer.by_epochs[0].direct && evaluation.rmse < evaluation.mean_rmse);
    let page = report::cost::evaluation_page(&evaluation);
    assert_eq!((page.matches("<svg").count(), page.matches("data:image/png").count()), (3, 2));
}
