/* The module's table. _bridge.pyi describes its functions. */
#include "bridge.h"

struct bridge_names names;

static PyObject *follow(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (!has_arguments(count, 2)) return NULL;
    char *at = *(char **)body_of(arguments[1]);
    if (arguments[0] == Py_None) return PyLong_FromVoidPtr(at);
    const Py_ssize_t offset = PyLong_AsSsize_t(arguments[0]);
    return PyErr_Occurred() ? NULL : PyLong_FromVoidPtr(*(void **)(at + offset));
}

#define METHOD(name, function) {name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL}

static PyMethodDef unbound[] = {METHOD("resize_array", resize_array),
                                METHOD("resize_tensor", resize_tensor),
                                METHOD("resize_pil", resize_pil),
                                METHOD("dropped_core", dropped_core),
                                {NULL}};

static PyObject *bind_function(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    for (PyMethodDef *method = unbound; count && method->ml_name; method++) {
        if (!PyUnicode_Check(arguments[0]) || PyUnicode_CompareWithASCIIString(arguments[0], method->ml_name)) continue;
        PyObject *bound = PyTuple_New(count - 1);
        if (!bound) return NULL;
        for (Py_ssize_t i = 1; i < count; i++) PyTuple_SetItem(bound, i - 1, Py_NewRef(arguments[i]));
        PyObject *function = PyCFunction_NewEx(method, bound, NULL);
        Py_DECREF(bound);
        return function;
    }
    PyErr_SetString(PyExc_ValueError, "the first argument names no function");
    return NULL;
}

static PyMethodDef methods[] = {
    METHOD("call", call_with_scratch), METHOD("follow", follow), METHOD("bind", bind_function), {NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "resizefast._engine._bridge", NULL, -1, methods};

PyMODINIT_FUNC PyInit__bridge(void) {
#define INTERN(name) \
    if (!(names.name = PyUnicode_InternFromString(#name))) return NULL;
    EACH_NAME(INTERN)
    return PyModule_Create(&definition);
}
