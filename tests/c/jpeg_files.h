/* Random JPEG files, with pixels that are worked out apart from the decoder. */
#ifndef CHECK_JPEG_FILES_H
#define CHECK_JPEG_FILES_H

#include "images.h"

typedef struct {
    guarded file;
    image pixels; /* dense, with 3 channels even if the file is grey */
} jpeg_file;

jpeg_file jpeg_file_new(int height, int width);
void jpeg_file_free(jpeg_file made);

#endif
