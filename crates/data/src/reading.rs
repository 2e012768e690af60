/// What a user says of the files that they do not say themselves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// Samples a second, in tables that have no time column.
    pub rate: Option<f64>,
    /// The topics to read from bags. If empty, the one that fits is picked.
    pub topics: Vec<String>,
    /// Pairs of a name, perhaps with a unit, and the header of the column that is to be read under it.
    pub columns: Vec<(String, String)>,
}
