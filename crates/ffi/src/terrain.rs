use groundsense_core::features::{MAX_HELD, MAX_VIBRATION};
use groundsense_core::model::TerrainModel;
use groundsense_core::stream::{Footprint, TerrainStream};
use groundsense_core::track;

use crate::caller::{Handle, input, output};
use crate::error::code;
use crate::{Error, Name, Status};

/// `gs_terrain`
type Terrain = Handle<TerrainStream<'static>, 0x7e44_a1f3>;
const _: () = assert!(size_of::<Terrain>() <= Footprint::TERRAIN.memory);
const _: () = assert!(MAX_VIBRATION + MAX_HELD == 44, "the header states it");

/// `gs_terrain_info`
#[repr(C)]
pub struct Info {
    rate: f32,
    channels: u32,
    classes: u32,
    window: u32,
    hop: u32,
}

/// `gs_terrain_answer`
#[repr(C)]
pub struct Answer {
    end: u64,
    probabilities: *const f32,
    raw_probabilities: *const f32,
    label: i32,
    raw_label: i32,
    status: Status,
}

/// Lends `visit` the model's view. It is large, and each move of it would deepen the stack.
#[inline(never)]
unsafe fn with_model(
    model: *const u8,
    bytes: usize,
    visit: &mut dyn FnMut(&TerrainModel<'static>) -> Result<usize, Error>,
) -> Result<usize, Error> {
    visit(TerrainModel::open(unsafe { input(model, bytes) }?).as_ref().map_err(|error| *error)?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_terrain_memory(model: *const u8, model_bytes: usize) -> isize {
    code(|| unsafe { with_model(model, model_bytes, &mut |model| Ok(Footprint::terrain(model).memory)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_terrain_start(
    model: *const u8,
    model_bytes: usize,
    memory: *mut u8,
    memory_bytes: usize,
    terrain: *mut *mut Terrain,
) -> i32 {
    let mut start = |model: &_| unsafe {
        let (terrain, needed) = (output(terrain)?, Footprint::terrain(model).memory);
        let rest = Terrain::claim(memory, memory_bytes, needed, Footprint::TERRAIN.memory)?;
        terrain.write(Terrain::place(memory, TerrainStream::new(model, rest)?));
        Ok(0)
    };
    code(|| unsafe { with_model(model, model_bytes, &mut start) }) as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_terrain_describe(terrain: *const Terrain, info: *mut Info) -> i32 {
    code(|| {
        let (model, info) = unsafe { (Terrain::stream(terrain)?.model(), output(info)?) };
        let [channels, classes, window, hop] =
            [model.layout.width(), model.filter.classes(), model.window(), model.hop].map(|count| count as u32);
        info.write(Info { rate: model.rate, channels, classes, window, hop });
        Ok(0)
    }) as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_terrain_channel(terrain: *const Terrain, index: u32) -> Name {
    unsafe { Terrain::stream(terrain) }.ok().and_then(|stream| stream.model().channels().nth(index as usize)).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_terrain_class(terrain: *const Terrain, index: u32) -> Name {
    unsafe { Terrain::stream(terrain) }.ok().and_then(|stream| stream.model().classes().nth(index as usize)).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_terrain_push(terrain: *mut Terrain, frames: *const f32, count: usize) -> isize {
    code(|| unsafe {
        let stream = Terrain::stream(terrain)?;
        Ok(stream.push(input(frames, count.saturating_mul(stream.model().layout.width()))?)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_terrain_gap(terrain: *mut Terrain, lost: u64) -> i32 {
    code(|| Ok(unsafe { Terrain::stream(terrain) }?.gap(lost).map(|()| 0)?)) as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_terrain_poll(terrain: *mut Terrain, answer: *mut Answer) -> i32 {
    code(|| {
        let (stream, answer) = unsafe { (Terrain::stream(terrain)?, output(answer)?) };
        let Some(own) = stream.poll() else { return Ok(0) };
        answer.write(Answer {
            end: own.end,
            probabilities: own.probabilities.as_ptr(),
            raw_probabilities: own.raw_probabilities.as_ptr(),
            label: own.label as i32,
            raw_label: own.raw_label as i32,
            status: match own.status {
                track::Status::Ok => Status::Ok,
                track::Status::Still => Status::Still,
                track::Status::Unfamiliar => Status::Unfamiliar,
                track::Status::Gap => Status::Gap,
            },
        });
        Ok(1)
    }) as i32
}
