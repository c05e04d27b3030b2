#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_X86
#include "../x86/vec_avx512.h"
#include "x86.h"

INLINE vec w_widen(const uint8_t *from) {
    return _mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)from));
}

INLINE void w_store_high_bytes(uint8_t *to, vec words) {
    _mm256_storeu_si256((void *)to, _mm512_cvtepi16_epi8(_mm512_srli_epi16(words, 8)));
}

#include "set.h"

const rf_reduce_kernels rf_reduce_avx512 = REDUCE_KERNELS(RF_AVX512);
#endif
