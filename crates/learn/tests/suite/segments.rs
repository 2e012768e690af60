use groundsense_learn::path::cheapest;
use groundsense_learn::{Examples, Random, segment};
use rand::prelude::*;
use rand_distr::StandardNormal;

#[test]
fn the_cheapest_path_is_the_one_that_trying_them_all_finds() {
    let random = &mut Random::seed_from_u64(1);
    for change in [0.0, 0.2, 0.6, 5.0] {
        let costs: Vec<f32> = (0..7 * 3).map(|_| random.random()).collect();
        let total = |path: &[u32]| {
            let changes = path.array_windows().filter(|[a, b]| a != b).count() as f32;
            change * changes + path.iter().zip(costs.chunks(3)).map(|(&state, row)| row[state as usize]).sum::<f32>()
        };
        let all = (0..3_u32.pow(7)).map(|code| (0..7).map(|step| code / 3_u32.pow(step) % 3).collect::<Vec<_>>());
        assert_eq!(Some(cheapest(&costs, 3, change)), all.min_by(|a, b| total(a).total_cmp(&total(b))));
    }
}

#[test]
fn groups_follow_what_lasts_and_not_what_varies_most() {
    let random = &mut Random::seed_from_u64(2);
    let truth: Vec<usize> = (0..1800).map(|row| row / 50 % 3).collect();
    let mut rows = Vec::new();
    for &class in &truth {
        // Twenty features flip together from row to row, and three tell the class.
        let flip = if random.random() { 3.0 } else { -3.0 };
        let means = (0..23).map(|dim| if dim < 3 { 4.0 * f32::from(dim == class) } else { flip });
        rows.extend(means.map(|mean| mean + random.sample::<f32, _>(StandardNormal)));
    }
    let groups = segment::group(Examples::unlabelled(23, rows), &[0..900, 900..1800], &[0.0; 23], None);
    let names = [groups[25], groups[75], groups[125]];
    let right = truth.iter().zip(&groups).filter(|&(&class, &group)| names[class] == group).count();
    assert!(right > 1780 && groups.iter().max() == Some(&2), "{right} right, named {names:?}");
}
