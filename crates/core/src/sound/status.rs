/// How far an answer can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "std", derive(serde::Serialize, serde::Deserialize))]
pub enum Status {
    #[allow(missing_docs)]
    Ok,
    /// Unlike anything that the model was trained on.
    Unfamiliar,
    /// Another vehicle is heard about as loudly at the same time.
    Overlap,
    /// A trigger at which no pass-by was heard.
    NoSound,
    /// A pass-by that no trigger belongs to.
    NoTrigger,
}

impl Status {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        ["ok", "unfamiliar", "overlap", "no_sound", "no_trigger"][self as usize]
    }

    /// Of a sound with this [novelty](crate::model::VehicleModel::observe).
    pub fn of_novelty(novelty: f32) -> Self {
        if novelty > 1.0 { Self::Unfamiliar } else { Self::Ok }
    }

    /// Joins an event's status with its sound's. Where the event is in doubt, the sound is as likely as not
    /// something else's, so its `probabilities` go half-way to even.
    pub fn with_sound(self, sound: Self, probabilities: &mut [f32]) -> Self {
        if self == Self::Ok {
            return sound;
        }
        let even = 1.0 / probabilities.len() as f32;
        probabilities.iter_mut().for_each(|probability| *probability = (*probability + even) / 2.0);
        self
    }
}
