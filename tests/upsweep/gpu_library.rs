//! The built-in operators on the caller's own device and buffers.

use upsweep::{Algorithm, ElementType, Error, Gpu, Op, wgpu};

use crate::support::device::{buffer, gpus, read};
use crate::support::has_gpu;

/// A device with no optional feature, and bindings of only 64 KiB.
fn plain_device() -> Gpu {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let required_limits = wgpu::Limits { max_storage_buffer_binding_size: 64 << 10, ..Default::default() };
    let (device, queue) = pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }),
    )
    .unwrap();
    Gpu::from_device(device, queue)
}

#[test]
fn own_buffers_larger_than_a_binding_are_reduced_and_scanned() {
    if !has_gpu() {
        return;
    }
    let (gpu, length) = (plain_device(), 50_001);
    let (ones, result) = (buffer(&gpu, &[1; 50_008]), buffer(&gpu, &[0; 2]));
    let array = || gpu.array(&ones, ElementType::U32, length.into());
    assert_eq!(array().reduce(Op::Sum).unwrap(), length.into());
    array().reduce_into(Op::MaxLoc, &result).unwrap();
    assert_eq!(read(&gpu, &result), [1, 0]);

    for algorithm in [Algorithm::HierarchicalScan, Algorithm::SinglePassScan] {
        let output = buffer(&gpu, &[9; 50_008]);
        assert_eq!(array().exclusive().scan_into(Op::Sum, algorithm, &output).unwrap(), length.into());
        assert!(read(&gpu, &output).into_iter().eq((0..length).chain([9; 7])), "{algorithm}");
    }
    assert_eq!(
        gpu.array(&ones, ElementType::U32, 25_000).tuple(2).scan_in_place(Op::Sum).unwrap().to_string(),
        "[25000; 25000]"
    );
    assert!(read(&gpu, &ones).into_iter().eq((0..50_000).map(|word| word / 2 + 1).chain([1; 8])));
}

#[test]
fn missing_features_short_buffers_and_a_lost_device_are_errors() {
    if !has_gpu() {
        return;
    }
    let gpu = plain_device();
    let data = buffer(&gpu, &[1; 8]);
    let sum = |element, length| gpu.array(&data, element, length).reduce(Op::Sum);
    assert!(
        matches!(sum(ElementType::F64, 4), Err(Error::Unsupported(reason)) if reason.contains("SHADER_F64"))
    );
    assert!(
        matches!(sum(ElementType::I64, 4), Err(Error::Unsupported(reason)) if reason.contains("SHADER_INT64"))
    );
    assert!(matches!(sum(ElementType::U32, 9), Err(Error::Invalid(reason)) if reason.contains("32 bytes")));
    assert_eq!(sum(ElementType::U32, 8).unwrap(), 8u32.into());
    gpu.device().destroy();
    assert!(matches!(sum(ElementType::U32, 8), Err(Error::Device(_))));
}

#[test]
#[ignore = "slow"]
fn a_thousand_single_pass_scans_write_the_same_exact_array() {
    for gpu in gpus().iter().take(1) {
        let length = if gpu.is_software() { 1 << 15 } else { 1 << 22 };
        let values: Vec<u32> = (0..length).map(|index: u32| index.wrapping_mul(2_654_435_761)).collect();
        let mut expected = values.clone();
        (1..values.len())
            .for_each(|index| expected[index] = expected[index].wrapping_add(expected[index - 1]));
        let input = buffer(gpu, &values);
        for _ in 0..1000 {
            let output = buffer(gpu, &values);
            gpu.array(&input, ElementType::U32, length.into())
                .scan_into(Op::Sum, Algorithm::SinglePassScan, &output)
                .unwrap();
            assert!(read(gpu, &output) == expected);
        }
    }
}
