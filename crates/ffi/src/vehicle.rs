use groundsense_core::model::VehicleModel;
use groundsense_core::sound::{self, Detector, PassBy, RATE};
use groundsense_core::stream::{Footprint, VehicleAnswer, VehicleStream};

use crate::caller::{Handle, input, output};
use crate::error::code;
use crate::{Error, Name, Status};

/// `gs_vehicle`. Its detector follows it in memory.
type Vehicle = Handle<VehicleStream<'static>, 0x5eb1_c1e7>;
const _: () = assert!(size_of::<Vehicle>() + size_of::<Detector>() <= Footprint::VEHICLE.memory);
const _: () = assert!(size_of::<Vehicle>().is_multiple_of(align_of::<Detector>()));

/// `gs_vehicle_info`
#[derive(Default)]
#[repr(C)]
pub struct Info {
    classes: u32,
    columns: u32,
    window: u32,
}

/// `gs_vehicle_answer`
#[repr(C)]
pub struct Answer {
    probabilities: *const f32,
    label: i32,
    status: Status,
}

impl From<VehicleAnswer<'_>> for Answer {
    fn from(own: VehicleAnswer<'_>) -> Self {
        Self {
            probabilities: own.label().map_or(core::ptr::null(), |_| own.probabilities.as_ptr()),
            label: own.label().map_or(-1, |label| label as i32),
            status: match own.status {
                sound::Status::Ok => Status::Ok,
                sound::Status::Overlap => Status::Overlap,
                _ => Status::Unfamiliar,
            },
        }
    }
}

/// `gs_vehicle_event`
#[repr(C)]
pub struct Event {
    time: u64,
    start: u64,
    end: u64,
    level: f32,
    height: f32,
    answer: Answer,
}

unsafe fn open(model: *const u8, bytes: usize) -> Result<Option<VehicleModel<'static>>, Error> {
    if model.is_null() && bytes == 0 {
        return Ok(None);
    }
    Ok(Some(VehicleModel::open(unsafe { input(model, bytes) }?)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_memory(model: *const u8, model_bytes: usize) -> isize {
    code(|| Ok(Footprint::vehicle(unsafe { open(model, model_bytes) }?.as_ref()).memory))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_start(
    model: *const u8,
    model_bytes: usize,
    memory: *mut u8,
    memory_bytes: usize,
    vehicle: *mut *mut Vehicle,
) -> i32 {
    code(|| unsafe {
        let (vehicle, model) = (output(vehicle)?, open(model, model_bytes)?);
        let needed = Footprint::vehicle(model.as_ref()).memory;
        let rest = Vehicle::claim(memory, memory_bytes, needed, Footprint::VEHICLE.memory)?;
        let detector = output(memory.add(size_of::<Vehicle>()).cast())?.write(Detector::new(RATE as f32 / 2.0));
        vehicle.write(Vehicle::place(memory, VehicleStream::new(model, detector, rest)?));
        Ok(0)
    }) as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_describe(vehicle: *const Vehicle, info: *mut Info) -> i32 {
    code(|| {
        let (model, info) = unsafe { (Vehicle::stream(vehicle)?.model(), output(info)?) };
        info.write(model.map_or_else(Info::default, |model| Info {
            classes: model.blend.classes() as u32,
            columns: model.columns().count() as u32,
            window: model.recipe.window() as u32,
        }));
        Ok(0)
    }) as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_class(vehicle: *const Vehicle, index: u32) -> Name {
    unsafe { Vehicle::stream(vehicle) }.ok().and_then(|stream| stream.model()?.classes().nth(index as usize)).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_column(vehicle: *const Vehicle, index: u32) -> Name {
    unsafe { Vehicle::stream(vehicle) }.ok().and_then(|stream| stream.model()?.columns().nth(index as usize)).into()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_push(vehicle: *mut Vehicle, samples: *const i16, count: usize) -> isize {
    code(|| unsafe { Ok(Vehicle::stream(vehicle)?.push(input(samples, count)?)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_gap(vehicle: *mut Vehicle, lost: u64) -> i32 {
    code(|| Ok(unsafe { Vehicle::stream(vehicle) }?.gap(lost).map(|()| 0)?)) as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_finish(vehicle: *mut Vehicle) -> i32 {
    code(|| unsafe { Vehicle::stream(vehicle) }.map(VehicleStream::finish).map(|()| 0)) as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_poll(vehicle: *mut Vehicle, event: *mut Event) -> i32 {
    code(|| {
        let (stream, event) = unsafe { (Vehicle::stream(vehicle)?, output(event)?) };
        let Some(own) = stream.poll() else { return Ok(0) };
        let PassBy { time, start, end, level, height, .. } = own.pass_by;
        event.write(Event { time, start, end, level, height, answer: own.answer.into() });
        Ok(1)
    }) as i32
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gs_vehicle_classify(
    vehicle: *mut Vehicle,
    clip: *const i16,
    count: usize,
    values: *const f32,
    answer: *mut Answer,
) -> i32 {
    code(|| unsafe {
        let (stream, answer) = (Vehicle::stream(vehicle)?, output(answer)?);
        let columns = stream.model().filter(|_| !values.is_null()).map_or(0, |model| model.columns().count());
        answer.write(stream.classify(input(clip, count)?, input(values, columns)?)?.into());
        Ok(0)
    }) as i32
}
