//! Reading actions from NumPy arrays, and from anything like one.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::calls::value_error;

/// Replaces `values` by the numbers of anything like an array of this `shape`, row by row.
pub fn read_actions(
    actions: &Bound<PyAny>,
    shape: &[usize],
    values: &mut Vec<f64>,
) -> PyResult<()> {
    /// `as_slice` takes an array in Fortran's order too, and would scramble its rows.
    fn copy<T: Element + Copy + Into<f64>>(
        actions: &Bound<PyAny>,
        shape: &[usize],
        values: &mut Vec<f64>,
    ) -> Option<()> {
        let array = actions.cast::<PyArrayDyn<T>>().ok()?;
        let array = (array.is_c_contiguous() && array.shape() == shape).then_some(array)?;
        values
            .extend(array.try_readonly().ok()?.as_slice().ok()?.iter().map(|&value| value.into()));
        Some(())
    }
    values.clear();
    if copy::<f32>(actions, shape, values).or_else(|| copy::<f64>(actions, shape, values)).is_some()
    {
        return Ok(());
    }
    let numpy = actions.py().import("numpy")?;
    let plain = numpy.call_method1("require", (actions, "float64", "CAE"))?;
    if copy::<f64>(&plain, shape, values).is_some() {
        return Ok(());
    }
    let (wanted, given) = (PyTuple::new(actions.py(), shape)?, plain.getattr("shape")?);
    Err(value_error(format!("actions must have shape {wanted}, not {given}")))
}
