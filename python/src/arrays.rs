//! Functions of numbers that also take arrays, as NumPy's own do.

use numpy::{IntoPyArray, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};

use crate::calls::value_error;

pub fn finite(name: &str, value: f64) -> PyResult<f64> {
    let refusal = || value_error(format!("{name} must be finite, not {value}"));
    value.is_finite().then_some(value).ok_or_else(refusal)
}

/// The numbers of anything like an array, in C's order. They are copied only if they have to be.
pub fn floats<'py>(values: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    let plain = values.py().import("numpy")?.call_method1("require", (values, "float64", "CAE"))?;
    Ok(plain.cast_into::<PyArrayDyn<f64>>()?.try_readonly()?)
}

/// The points of an array of shape (N, 2).
pub fn points(name: &str, values: &Bound<PyAny>) -> PyResult<Vec<[f64; 2]>> {
    match floats(values)? {
        array if matches!(array.shape(), [_, 2] | [0]) => {
            Ok(array.as_slice()?.as_chunks().0.into())
        }
        array => {
            let shape = array.getattr("shape")?;
            Err(value_error(format!("{name} must have shape (N, 2), not {shape}")))
        }
    }
}

/// The shape that some arrays broadcast to, and the numbers of each in that shape.
pub fn broadcast<const N: usize>(
    arguments: [&Bound<PyAny>; N],
) -> PyResult<(Vec<usize>, Vec<Vec<f64>>)> {
    let py = arguments[0].py();
    let arrays =
        py.import("numpy")?.call_method1("broadcast_arrays", PyTuple::new(py, arguments)?)?;
    let arrays: Vec<_> =
        arrays.try_iter()?.map(|array| floats(&array?)).collect::<Result<_, _>>()?;
    let numbers = arrays.iter().map(|array| array.to_vec()).collect::<Result<_, _>>()?;
    Ok((arrays[0].shape().into(), numbers))
}

/// Applies `function` to finite numbers, or to each element of arrays. Several results are a tuple.
pub fn elementwise<'py, const N: usize, const M: usize>(
    arguments: [(&str, &Bound<'py, PyAny>); N],
    function: impl Fn([f64; N]) -> [f64; M],
) -> PyResult<Bound<'py, PyAny>> {
    let (py, values) = (arguments[0].1.py(), arguments.map(|(_, value)| value));
    let apply = |number: &dyn Fn(usize) -> PyResult<f64>| {
        let mut numbers = [0.0; N];
        for (index, (name, _)) in arguments.iter().enumerate() {
            numbers[index] = finite(name, number(index)?)?;
        }
        PyResult::Ok(function(numbers))
    };
    let is_number =
        |it: &&Bound<PyAny>| it.is_instance_of::<PyFloat>() || it.is_instance_of::<PyInt>();
    let results = if values.iter().all(is_number) {
        apply(&|index| values[index].extract())?.map(|number| number.into_bound_py_any(py))
    } else {
        let (shape, numbers) = broadcast(values)?;
        let rows = (0..numbers[0].len()).map(|at| apply(&|index| Ok(numbers[index][at])));
        let rows = rows.collect::<PyResult<Vec<_>>>()?;
        std::array::from_fn(|column| {
            let column = Vec::from_iter(rows.iter().map(|row| row[column]));
            Ok(column.into_pyarray(py).reshape(&shape[..])?.into_any())
        })
    };
    let mut results = results.into_iter().collect::<PyResult<Vec<_>>>()?;
    if M == 1 { Ok(results.remove(0)) } else { Ok(PyTuple::new(py, results)?.into_any()) }
}
