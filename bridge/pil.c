/* The short route of one PIL image, and the search for a result that its caller has dropped. */
#include "bridge.h"

enum { ENGINE, IMAGE, FORMS, SIZE_AT, ROWS_AT, CORE_FOR, BLANK, BOUND };
enum { NEW_METHOD, CORE_NAME, ATTRIBUTES, ALLOCATE, BLANK_PARTS };

/* A core points at Pillow's image struct. */
static const void *field_of(PyObject *core, PyObject *offset) {
    return *(const char **)body_of(core) + PyLong_AsLong(offset);
}

/* `form` is a view's fields from its channels on. */
static void describe(rf_view *view, PyObject *core, PyObject *form, PyObject *const *given) {
    const int *size = field_of(core, given[SIZE_AT]);
    view->rows = *(const intptr_t *)field_of(core, given[ROWS_AT]);
    view->width = size[0];
    view->height = size[1];
    view->channels = PyLong_AsLong(PyTuple_GetItem(form, 0));
    view->pixel_stride = PyLong_AsLong(PyTuple_GetItem(form, 3));
    view->channel_stride = 1;
    view->padded = PyLong_AsLong(PyTuple_GetItem(form, 5));
}

/* Some releases copy the lists in `info` too. */
static bool copies_plainly(PyObject *info) {
    PyObject *value;
    if (!PyDict_CheckExact(info)) return false;
    for (Py_ssize_t at = 0; PyDict_Next(info, &at, NULL, &value);)
        if (PyList_Check(value)) return false;
    return true;
}

/* What like._new(core) gives. */
static PyObject *image_around(PyObject *core, PyObject *mode, PyObject *size, PyObject *like, PyObject *const *given) {
    PyObject *blank[BLANK_PARTS], *info = PyObject_GetAttr(like, names.info), *name, *value;
    if (!info) return NULL;
    unpack(given[BLANK], blank, BLANK_PARTS);
    const int is_plain =
        copies_plainly(info) ? attribute_is((PyObject *)Py_TYPE(like), names._new, blank[NEW_METHOD]) : 0;
    PyObject *copy = is_plain == 1 ? PyDict_Copy(info) : NULL;
    Py_DECREF(info);
    if (!is_plain) return PyObject_CallMethodObjArgs(like, names._new, core, NULL);

    PyObject *image = copy ? PyObject_CallFunctionObjArgs(blank[ALLOCATE], given[IMAGE], NULL) : NULL;
    for (Py_ssize_t at = 0; image && PyDict_Next(blank[ATTRIBUTES], &at, &name, &value);) {
        value = name == blank[CORE_NAME] ? core : name == names._mode ? mode : name == names._size ? size : value;
        if (PyObject_SetAttr(image, name, name == names.info ? copy : value)) Py_CLEAR(image);
    }
    Py_XDECREF(copy);
    return image;
}

static PyObject *resize_core(usual_resize *job, PyObject *core, PyObject *mode, PyObject *const *given) {
    PyObject *form = PyDict_GetItem(given[FORMS], mode), *image = NULL;
    if (form) describe(&job->source, core, form, given);
    if (!form || !is_usual(job)) return Py_NewRef(Py_None);
    PyObject *size = tuple_of((int64_t[]){job->target.width, job->target.height}, 2);
    PyObject *result = size ? PyObject_CallFunctionObjArgs(given[CORE_FOR], mode, size, NULL) : NULL;
    if (result) describe(&job->target, result, form, given);
    if (result && run_usual(given[ENGINE], job, job->source.channels > 3))
        image = image_around(result, mode, size, job->image, given);
    Py_XDECREF(result);
    Py_XDECREF(size);
    return image;
}

PyObject *resize_pil(PyObject *bound, PyObject *const *arguments, Py_ssize_t count) {
    PyObject *given[BOUND];
    usual_resize job;
    unpack(bound, given, BOUND);
    if (!begin_usual(&job, arguments, count)) return NULL;
    if ((PyObject *)Py_TYPE(job.image) != given[IMAGE]) { /* a plain image has only a palette to load */
        PyObject *pixels = PyObject_CallMethodObjArgs(job.image, names.load, NULL);
        if (!pixels) return NULL;
        Py_DECREF(pixels);
    }
    const int lacks_palette = attribute_is(job.image, names.palette, Py_None);
    if (lacks_palette != 1) return lacks_palette ? NULL : Py_NewRef(Py_None);
    PyObject *core = PyObject_GetAttr(job.image, names.im);
    PyObject *mode = core ? PyObject_GetAttr(core, names.mode) : NULL;
    PyObject *result = mode ? resize_core(&job, core, mode, given) : NULL;
    Py_XDECREF(mode);
    Py_XDECREF(core);
    return result;
}

PyObject *dropped_core(PyObject *bound, PyObject *const *arguments, Py_ssize_t count) {
    PyObject *size_at = PyTuple_GetItem(bound, 0), *users_at = PyTuple_GetItem(bound, 1), *size[2];
    if (!has_arguments(count, 3)) return NULL;
    unpack(arguments[2], size, 2);
    for (Py_ssize_t i = 0; i < PyList_Size(arguments[0]); i++) {
        PyObject *core = PyList_GetItem(arguments[0], i);
        const int *sides = field_of(core, size_at);
        if (Py_REFCNT(core) != 1 || (users_at != Py_None && *(const int *)field_of(core, users_at) != 1)) continue;
        if (sides[0] != PyLong_AsLong(size[0]) || sides[1] != PyLong_AsLong(size[1])) continue;
        PyObject *mode = PyObject_GetAttr(core, names.mode);
        if (!mode) return NULL;
        const bool fits = !PyUnicode_Compare(mode, arguments[1]);
        Py_DECREF(mode);
        if (fits) return Py_NewRef(core);
    }
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}
