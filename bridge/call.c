/* Runs a packed request without the GIL, and lends it scratch. */
#include "bridge.h"

enum { FIRST_SCRATCH = 256 << 10, KEPT_SCRATCH = 4 << 20 /* a larger one serves one call */ };

typedef struct scratch {
    struct scratch *next;
    size_t bytes;
} scratch;

typedef int64_t entry_point(const void *request, void *scratch, size_t scratch_bytes);

/* As many as calls have ever run at once. */
static scratch *idle;

static scratch *borrow(size_t bytes) {
    scratch *room = idle;
    if (room) idle = room->next;
    if (room && room->bytes >= bytes) return room;
    free(room);
    if ((room = malloc(sizeof *room + bytes))) room->bytes = bytes;
    return room;
}

static void give_back(scratch *room) {
    if (room->bytes > KEPT_SCRATCH) {
        free(room);
        return;
    }
    room->next = idle;
    idle = room;
}

PyObject *call_with_scratch(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    if (!has_arguments(count, 2)) return NULL;
    entry_point *function = (entry_point *)(uintptr_t)PyLong_AsVoidPtr(arguments[0]);
    const char *request = function ? PyBytes_AsString(arguments[1]) : NULL;
    if (!request) return NULL;
    int64_t report = -FIRST_SCRATCH;
    while (report < 0) {
        scratch *room = borrow((size_t)-report);
        if (!room)
            return PyErr_Format(PyExc_MemoryError,
                                "there are not %lld bytes free for this operation; free some, or use smaller sizes",
                                (long long)-report);
        PyThreadState *thread = PyEval_SaveThread();
        report = function(request, room + 1, room->bytes);
        PyEval_RestoreThread(thread);
        give_back(room);
    }
    return PyLong_FromLongLong(report);
}
