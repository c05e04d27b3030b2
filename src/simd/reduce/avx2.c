#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_X86
#include "../x86/vec_avx2.h"
#include "x86.h"

INLINE vec w_widen(const uint8_t *from) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)from));
}

INLINE void w_store_high_bytes(uint8_t *to, vec words) {
    const vec high = _mm256_srli_epi16(words, 8);
    _mm_storeu_si128((void *)to, _mm_packus_epi16(_mm256_castsi256_si128(high), _mm256_extracti128_si256(high, 1)));
}

#include "set.h"

const rf_reduce_kernels rf_reduce_avx2 = REDUCE_KERNELS(RF_AVX2);
#endif
