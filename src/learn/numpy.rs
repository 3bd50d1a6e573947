//! Weights as an `.npz` file, which `numpy.load` opens: a ZIP archive of `.npy` files.

/// Named numbers with a shape. The last index varies fastest.
#[derive(Clone, Debug)]
pub struct Array {
    name: String,
    shape: Vec<usize>,
    values: Vec<f64>,
}

impl Array {
    /// The `values` must fill the `shape`.
    pub fn new(
        name: impl Into<String>,
        shape: &[usize],
        values: impl IntoIterator<Item: Into<f64>>,
    ) -> Self {
        let values: Vec<f64> = values.into_iter().map(Into::into).collect();
        assert_eq!(values.len(), shape.iter().product::<usize>());
        Self { name: name.into(), shape: shape.to_vec(), values }
    }

    /// Version 1.0 of the format, whose data start at a multiple of 64 bytes.
    fn npy(&self) -> Vec<u8> {
        const START: &[u8] = b"\x93NUMPY\x01\x00";
        let shape: String = self.shape.iter().map(|size| format!("{size},")).collect();
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape})}}");
        let width = (START.len() + 3 + header.len()).next_multiple_of(64) - START.len() - 3;
        let header = format!("{header:width$}\n");
        let mut bytes = [START, &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
        bytes.extend(self.values.iter().flat_map(|value| value.to_le_bytes()));
        bytes
    }
}

/// The content of an `.npz` file, not compressed.
pub fn npz(arrays: &[Array]) -> Vec<u8> {
    /// ZIP 2.0, no flags, no compression, and midnight on 1 January 1980.
    const PLAIN: &[u8] = &[20, 0, 0, 0, 0, 0, 0, 0, 0x21, 0];
    let short = |number: usize| (number as u16).to_le_bytes();
    let long = |number: usize| (number as u32).to_le_bytes();
    let (mut files, mut directory) = (Vec::new(), Vec::new());
    for array in arrays {
        let (name, data) = (format!("{}.npy", array.name).into_bytes(), array.npy());
        let (sum, size) = (crc32fast::hash(&data).to_le_bytes(), long(data.len()));
        let facts = [PLAIN, &sum, &size, &size, &short(name.len()), &[0; 2]].concat();
        let place = long(files.len());
        directory.extend([&b"PK\x01\x02\x14\x00"[..], &facts, &[0; 10], &place, &name].concat());
        files.extend([&b"PK\x03\x04"[..], &facts, &name, &data].concat());
    }
    let (count, size, place) = (short(arrays.len()), long(directory.len()), long(files.len()));
    let end = [&b"PK\x05\x06"[..], &[0; 4], &count, &count, &size, &place, &[0; 2]].concat();
    [files, directory, end].concat()
}
