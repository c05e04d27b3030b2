/* Between sRGB bytes and floats in linear light, by tables. Those are exact, and the same on every CPU. */
#ifndef RF_LIGHT_H
#define RF_LIGHT_H

#include "../tile.h"

enum { RF_LIGHT_STEPS = 8191 }; /* near black, one is 0.4 of a byte's step */

/* Light runs from 0 to RF_LIGHT_STEPS, and alpha from 0 to 255. */
typedef struct rf_light {
    float of_byte[256];
    uint8_t as_byte[RF_LIGHT_STEPS + 1];
} rf_light;

/* Returns its argument. */
rf_light *rf_light_init(rf_light *light);

/* From a row of the tile's source to dense pixels, and from those to dense pixels of bytes. They weigh by its alpha. */
void rf_to_light(const rf_tile *tile, float *to, const uint8_t *from, int pixels);
void rf_from_light(const rf_tile *tile, uint8_t *to, const float *from, int pixels);

#endif
