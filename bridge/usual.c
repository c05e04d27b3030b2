/* What the short routes of all kinds of image share: the limits, the plan and the run. */
#include "bridge.h"

enum {
    LONGEST_SIDE = 4096, /* past it, Python's time no longer shows */
    MOST_CHANNELS = 4,
    MOST_PLANS = 256
};

enum { NATIVE, RESIZE, PLANS, ENGINE_PARTS };

static bool is_modest(int64_t side) {
    return 0 < side && side <= LONGEST_SIDE;
}

bool begin_usual(usual_resize *job, PyObject *const *arguments, Py_ssize_t count) {
    if (!has_arguments(count, 4)) return false;
    int overflows; /* a side is then -1 */
    *job = (usual_resize){arguments[0], arguments[3], .source.item = 1, .target.item = 1};
    job->target.height = PyLong_AsLongLongAndOverflow(arguments[1], &overflows);
    job->target.width = PyLong_AsLongLongAndOverflow(arguments[2], &overflows);
    return !PyErr_Occurred();
}

bool is_usual(const usual_resize *job) {
    return is_modest(job->source.height) && is_modest(job->source.width) && is_modest(job->target.height) &&
           is_modest(job->target.width) && 0 < job->source.channels && job->source.channels <= MOST_CHANNELS;
}

/* The convention, whose address is in the key, and its plan. */
static PyObject *find_plan(PyObject *plans, const usual_resize *job, bool wide_pixels) {
    const int64_t height = job->source.height, width = job->source.width;
    const int64_t new_height = job->target.height, new_width = job->target.width;
    const int64_t fields[] = {(intptr_t)job->convention | wide_pixels,
                              height << 48 | width << 32 | new_height << 16 | new_width};
    PyObject *key = PyBytes_FromStringAndSize((const char *)fields, sizeof fields);
    if (!key) return NULL;
    PyObject *found = Py_XNewRef(PyDict_GetItemWithError(plans, key));
    if (!found && !PyErr_Occurred()) {
        PyObject *sides = tuple_of((int64_t[]){height, width, new_height, new_width, wide_pixels}, 5);
        PyObject *method = sides ? PyObject_GetAttr(job->convention, names.plan) : NULL;
        PyObject *plan = method ? PyObject_CallObject(method, sides) : NULL;
        found = plan ? PyTuple_Pack(2, job->convention, plan) : NULL;
        if (PyDict_Size(plans) >= MOST_PLANS) PyDict_Clear(plans);
        if (found && PyDict_SetItem(plans, key, found)) Py_CLEAR(found);
        Py_XDECREF(plan);
        Py_XDECREF(method);
        Py_XDECREF(sides);
    }
    Py_DECREF(key);
    return found;
}

static int64_t axis_address(PyObject *axis) {
    return (intptr_t)PyLong_AsVoidPtr(PyTuple_GetItem(axis, 0));
}

bool run_usual(PyObject *engine, const usual_resize *job, bool wide_pixels) {
    PyObject *parts[ENGINE_PARTS], *plan[3];
    unpack(engine, parts, ENGINE_PARTS);
    PyObject *found = find_plan(parts[PLANS], job, wide_pixels); /* it keeps the axes alive */
    if (!found) return false;
    unpack(PyTuple_GetItem(found, 1), plan, 3);
    PyObject *isa = PyObject_GetAttr(parts[NATIVE], names.isa), *packed = NULL, *report = NULL;
    if (isa) {
        rf_resize_request request = {job->source,
                                     job->target,
                                     axis_address(plan[0]),
                                     axis_address(plan[1]),
                                     .flags = PyLong_AsLong(plan[2]),
                                     .isa = PyLong_AsLong(isa)};
        packed = PyErr_Occurred() ? NULL : PyBytes_FromStringAndSize((const char *)&request, sizeof request);
    }
    if (packed) report = PyObject_CallMethodObjArgs(parts[NATIVE], names.call, parts[RESIZE], packed, NULL);
    const bool ran = report;
    Py_XDECREF(report);
    Py_XDECREF(packed);
    Py_XDECREF(isa);
    Py_DECREF(found);
    return ran;
}

int attribute_is(PyObject *object, PyObject *name, PyObject *value) {
    PyObject *found = PyObject_GetAttr(object, name);
    if (!found) return -1;
    const bool is_it = found == value;
    Py_DECREF(found);
    return is_it;
}

PyObject *tuple_of(const int64_t *values, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);
        if (!value || PyTuple_SetItem(tuple, i, value)) Py_CLEAR(tuple);
    }
    return tuple;
}
