/* The steps of a call that would take Python longer than a small resize. This is the only C that
 * knows Python. It is told where everything lies, and relies on the GIL for its own state. */
#ifndef RF_BRIDGE_H
#define RF_BRIDGE_H

#include <Python.h>
#include <stdbool.h>

#include "resizefast.h"

#ifdef Py_GIL_DISABLED
#error "resizefast needs a Python with the GIL"
#endif

// clang-format off
#define EACH_NAME(DO) \
    DO(call) DO(isa) DO(plan) DO(load) DO(im) DO(palette) DO(mode) DO(info) DO(_new) DO(_mode) DO(_size) \
    DO(dtype) DO(is_cpu) DO(is_nested) DO(layout) DO(shape) DO(stride) DO(data_ptr) DO(new_empty_strided)
#define DECLARE_NAME(name) PyObject *name;
extern struct bridge_names { EACH_NAME(DECLARE_NAME) } names;
// clang-format on

typedef PyObject *fast_function(PyObject *bound, PyObject *const *arguments, Py_ssize_t count);
fast_function call_with_scratch, resize_array, resize_tensor, resize_pil, dropped_core;

static inline bool has_arguments(Py_ssize_t count, Py_ssize_t wanted) {
    if (count != wanted) PyErr_Format(PyExc_TypeError, "takes %zd arguments, not %zd", wanted, count);
    return count == wanted;
}

static inline void unpack(PyObject *tuple, PyObject **items, int count) {
    for (int i = 0; i < count; i++) items[i] = PyTuple_GetItem(tuple, i);
}

/* The first field of an object, after Python's own. */
static inline void *body_of(PyObject *object) {
    return object + 1;
}

/* What each resize_KIND(image, height, width, convention) shares. It gives None for an image that is not usual. */
typedef struct {
    PyObject *image, *convention;
    rf_view source, target;
} usual_resize;

/* False with an exception set. */
bool begin_usual(usual_resize *job, PyObject *const *arguments, Py_ssize_t count);

/* Whether the sizes and channels of the source, and the size of the target, are usual. */
bool is_usual(const usual_resize *job);

/* `engine` is what resample.ENGINE holds. False with an exception set. */
bool run_usual(PyObject *engine, const usual_resize *job, bool wide_pixels);

/* 1 or 0, or -1 with an exception set. */
int attribute_is(PyObject *object, PyObject *name, PyObject *value);

PyObject *tuple_of(const int64_t *values, int count);

#endif
