//! Builds only while `groundsense-core` needs neither the standard library nor a heap.
#![no_std]

use groundsense_core::model::{CostModel, TerrainModel, VehicleModel};

pub fn is_a_model(bytes: &[u8]) -> bool {
    TerrainModel::open(bytes).is_ok() || VehicleModel::open(bytes).is_ok() || CostModel::open(bytes).is_ok()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
