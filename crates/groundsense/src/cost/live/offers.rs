//! Checks of other robots' models. Anyone on the network can send one, with a checksum that matches.

use groundsense_core::ground::network::Step;
use groundsense_core::model::CostModel;
use groundsense_data::{Error, Result};

use crate::cost::Model;

const MOST_BYTES: usize = 8 << 20;
const LONGEST_KIND: usize = 100;
/// No weight, feature or cost of a trained model comes near this, and sums of their products stay finite.
const LARGEST: f32 = 1e9;

/// The layers of each network, but for the paper's adapter of colours.
fn layers<'a>(chain: &CostModel<'a>) -> impl Iterator<Item = Vec<Step>> + use<'a> {
    let (channels, is_paper) = (chain.recipe.shape().channels.max(3), chain.recipe.is_paper);
    chain.regression.networks.into_iter().flatten().map(move |network| {
        let is_adapter =
            |step: &Step| is_paper && !step.rectifies && !step.pools && step.kernel == 1 && step.outputs <= channels;
        let steps = network.layers().map(|own| own.0.step).enumerate();
        steps.filter(|(at, step)| *at > 0 || !is_adapter(step)).map(|own| own.1).collect()
    })
}

/// Whether all that it computes with, and hands to a student, is a number of a sane size.
pub fn is_sound(model: &Model) -> bool {
    let chain = model.chain();
    let own = chain.regression;
    let weights = own.networks.iter().flatten().flat_map(|network| network.layers());
    let weights = weights.flat_map(|(layer, _)| [layer.weights.as_flattened(), layer.biases.as_flattened()]);
    let arrays = [own.scaler.centres, own.scaler.gains, own.leaning, &own.range, chain.kept_costs, chain.kept_features];
    weights.chain(arrays).flatten().all(|number| number.abs() < LARGEST)
        && chain.kept_costs.iter().chain(own.scaler.gains).all(|&own| own > 1.0 / LARGEST)
}

/// The model in `bytes`, if it can teach `student`.
pub fn teacher(bytes: &[u8], student: &Model) -> Result<Model> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::new(format!("it has {} bytes, and the limit is {MOST_BYTES}", bytes.len())));
    }
    let model = Model::from_bytes(bytes)?;
    let (chain, own) = (model.chain(), student.chain());
    let fault = if chain.recipe.is_paper != own.recipe.is_paper {
        "a teacher and its student must both have --preset paper, or neither"
    } else if layers(&chain).any(|steps| layers(&own).all(|own| own != steps)) {
        "its networks are not of the size that training gives"
    } else if chain.kind.len() > LONGEST_KIND || chain.kind.contains(char::is_control) {
        "its kind of cost is no plain name"
    } else if !is_sound(&model) {
        "it holds numbers that no training gives"
    } else {
        return Ok(model);
    };
    Err(Error::new(fault))
}
