//! Host tensors: element types, text and NumPy forms, comparison.
