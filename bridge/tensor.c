/* The short route of one CHW tensor. */
#include "bridge.h"

enum { ENGINE, TENSOR, UINT8, STRIDED, BOUND };

/* As attribute_is. */
static int holds_bytes(PyObject *tensor, PyObject *const *given) {
    PyObject *const wanted[][2] = {{names.dtype, given[UINT8]},
                                   {names.is_cpu, Py_True},
                                   {names.layout, given[STRIDED]},
                                   {names.is_nested, Py_False}};
    int holds = (PyObject *)Py_TYPE(tensor) == given[TENSOR];
    for (int i = 0; i < 4 && holds == 1; i++) holds = attribute_is(tensor, wanted[i][0], wanted[i][1]);
    return holds;
}

/* Drops the tuple, which may be NULL. False if it has not three numbers. */
static bool take_three(PyObject *tuple, int64_t *first, int64_t *second, int64_t *third) {
    const bool has_three = tuple && PyTuple_Size(tuple) == 3;
    int64_t *const values[] = {first, second, third};
    for (int i = 0; has_three && i < 3; i++) *values[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    Py_XDECREF(tuple);
    return has_three && !PyErr_Occurred();
}

static bool find_origin(rf_view *view, PyObject *tensor) {
    PyObject *address = PyObject_CallMethodObjArgs(tensor, names.data_ptr, NULL);
    if (!address) return false;
    view->origin = (intptr_t)PyLong_AsVoidPtr(address);
    Py_DECREF(address);
    return !PyErr_Occurred();
}

static PyObject *allocate(PyObject *like, const rf_view *view) {
    PyObject *shape = tuple_of((int64_t[]){view->channels, view->height, view->width}, 3);
    PyObject *strides =
        shape ? tuple_of((int64_t[]){view->channel_stride, view->row_stride, view->pixel_stride}, 3) : NULL;
    PyObject *result = strides ? PyObject_CallMethodObjArgs(like, names.new_empty_strided, shape, strides, NULL) : NULL;
    Py_XDECREF(strides);
    Py_XDECREF(shape);
    return result;
}

PyObject *resize_tensor(PyObject *bound, PyObject *const *arguments, Py_ssize_t count) {
    PyObject *given[BOUND];
    usual_resize job;
    rf_view *source = &job.source, *target = &job.target;
    unpack(bound, given, BOUND);
    if (!begin_usual(&job, arguments, count)) return NULL;
    if (holds_bytes(job.image, given) != 1 ||
        !take_three(PyObject_GetAttr(job.image, names.shape), &source->channels, &source->height, &source->width) ||
        !is_usual(&job) || source->height == 1 || source->width == 1 ||
        !take_three(PyObject_CallMethodObjArgs(job.image, names.stride, NULL), &source->channel_stride,
                    &source->row_stride, &source->pixel_stride) ||
        !find_origin(source, job.image))
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);

    /* As in torchvision, the result is channels-last if the source is densely so. */
    const int64_t channels = target->channels = source->channels;
    const bool interleaved = channels > 1 && source->channel_stride == 1 && source->pixel_stride == channels &&
                             source->row_stride == source->width * channels;
    target->pixel_stride = interleaved ? channels : 1;
    target->row_stride = target->width * target->pixel_stride;
    target->channel_stride = interleaved ? 1 : target->height * target->width;
    PyObject *result = allocate(job.image, target);
    if (!result && PyErr_ExceptionMatches(PyExc_RuntimeError)) { /* the long route says how much memory is lacking */
        PyErr_Clear();
        return Py_NewRef(Py_None);
    }
    if (result && !(find_origin(target, result) && run_usual(given[ENGINE], &job, interleaved && channels > 3)))
        Py_CLEAR(result);
    return result;
}
