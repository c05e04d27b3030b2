/* The short route of one ndarray, HW or HWC. */
#include "bridge.h"

enum { ENGINE, NDARRAY, UINT8, EMPTY, BOUND };

/* How every array begins, by NumPy's ABI. */
typedef struct {
    char *data;
    int dimensions;
    const Py_ssize_t *shape, *strides;
    PyObject *base, *dtype;
} array_fields;

static void describe(rf_view *view, const array_fields *array) {
    const bool has_channels = array->dimensions == 3;
    view->origin = (intptr_t)array->data;
    view->height = array->shape[0];
    view->width = array->shape[1];
    view->channels = has_channels ? array->shape[2] : 1;
    view->row_stride = array->strides[0];
    view->pixel_stride = array->strides[1];
    view->channel_stride = has_channels ? array->strides[2] : 1;
}

PyObject *resize_array(PyObject *bound, PyObject *const *arguments, Py_ssize_t count) {
    PyObject *given[BOUND];
    usual_resize job;
    unpack(bound, given, BOUND);
    if (!begin_usual(&job, arguments, count)) return NULL;
    if ((PyObject *)Py_TYPE(job.image) != given[NDARRAY]) return Py_NewRef(Py_None);
    const array_fields *source = body_of(job.image);
    if (source->dtype != given[UINT8] || source->dimensions < 2 || source->dimensions > 3) return Py_NewRef(Py_None);
    describe(&job.source, source);
    if (!is_usual(&job)) return Py_NewRef(Py_None);

    PyObject *shape =
        tuple_of((int64_t[]){job.target.height, job.target.width, job.source.channels}, source->dimensions);
    PyObject *result = shape ? PyObject_CallFunctionObjArgs(given[EMPTY], shape, given[UINT8], NULL) : NULL;
    Py_XDECREF(shape);
    if (!result) return NULL;
    describe(&job.target, body_of(result));
    if (!run_usual(given[ENGINE], &job, job.source.channels > 3)) Py_CLEAR(result);
    return result;
}
