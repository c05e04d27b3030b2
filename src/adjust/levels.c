/* The operations that are tables by nature. */
#include "job.h"

void rf_add_fixed_table(rf_adjust_job *job, const rf_operation *operation) {
    const double threshold = operation->flags & RF_TORCH ? (float)operation->a : operation->a;
    const int kept = operation->kind == RF_POSTERIZE ? 256 - (256 >> (int)operation->a) : 255;
    uint8_t table[RF_LEVELS];
    for (int v = 0; v < RF_LEVELS; v++) {
        const bool inverts = operation->kind == RF_INVERT || (operation->kind == RF_SOLARIZE && !(v < threshold));
        table[v] = (uint8_t)(inverts ? 255 - v : v & kept);
    }
    rf_add_tables(job, table, 0);
}

static void fill_identity(uint8_t *table) {
    for (int v = 0; v < RF_LEVELS; v++) table[v] = (uint8_t)v;
}

static void fill_stretch(uint8_t *table, int least, int most, int flags) {
    if (most <= least) {
        fill_identity(table);
    } else if (flags & RF_TORCH) {
        const float span = (float)(most - least) * (float)(1.0 / 255);
        for (int v = 0; v < RF_LEVELS; v++) table[v] = rf_clip_to_byte((float)(v - least) / span);
    } else {
        const double scale = 255.0 / (most - least);
        for (int v = 0; v < RF_LEVELS; v++) {
            const int level = (int)(v * scale - least * scale);
            table[v] = (uint8_t)RF_CLAMP(level, 0, 255);
        }
    }
}

/* The first level that is left, from one end, when so many per cent of the pixels are dropped there. */
static uint8_t level_past(const uint64_t *counts, size_t area, double per_cent, int level, int direction) {
    const double hundredths = (double)area * per_cent;
    const uint64_t dropped = (uint64_t)hundredths / 100;
    uint64_t seen = counts[level];
    for (int i = 1; i < RF_LEVELS && seen <= dropped; i++) seen += counts[level += direction];
    return (uint8_t)level;
}

void rf_add_autocontrast(rf_adjust_job *job, const rf_operation *operation) {
    rf_survey ends[RF_MOST_PLANES];
    if (operation->a == 0 && operation->b == 0) {
        rf_survey_channels(job, ends);
    } else {
        uint64_t counts[RF_MOST_PLANES][RF_LEVELS];
        rf_count_levels(job, counts);
        for (int c = 0; c < job->channels; c++) {
            ends[c].least = level_past(counts[c], job->area, operation->a, 0, 1);
            ends[c].most = level_past(counts[c], job->area, operation->b, 255, -1);
        }
    }
    uint8_t tables[RF_MOST_PLANES * RF_LEVELS];
    for (int c = 0; c < job->channels; c++)
        fill_stretch(tables + c * RF_LEVELS, ends[c].least, ends[c].most, operation->flags);
    rf_add_tables(job, tables, RF_LEVELS);
}

void rf_add_equalize(rf_adjust_job *job) {
    uint64_t counts[RF_MOST_PLANES][RF_LEVELS];
    uint8_t tables[RF_MOST_PLANES * RF_LEVELS];
    rf_count_levels(job, counts);
    for (int c = 0; c < job->channels; c++) {
        uint8_t *table = tables + c * RF_LEVELS;
        const uint64_t share = (job->area - counts[c][level_past(counts[c], job->area, 0, 255, -1)]) / 255;
        if (!share) fill_identity(table);
        for (uint64_t v = 0, below = share / 2; share && v < RF_LEVELS; below += counts[c][v++])
            table[v] = (uint8_t)RF_MIN(below / share, 255);
    }
    rf_add_tables(job, tables, RF_LEVELS);
}
