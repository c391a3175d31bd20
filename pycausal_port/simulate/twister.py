"""R's default uniform generator: the Mersenne Twister of Matsumoto and Nishimura (1998).

A state is R's ``.Random.seed`` as 626 unsigned words: the code of the generator kinds, the place
of the next word to use, and the twister's own 624. Kernels advance it in place.
"""

from typing import cast

import numpy as np

from ..compiled import Function, Kernel, kernel

WORDS = 624
KINDS, PLACE, FIRST = 0, 1, 2
# The kinds "Mersenne-Twister" and "Inversion" with each of R's two ways to draw an index.
ROUNDING, REJECTION = 403, 10403

_SHIFT = 397
_BLOCK = 1024
_SCALE = 2.3283064365386963e-10
# R never returns zero, but half the smallest step in its place.
_LEAST = 0.5 * 2.328306437080797e-10


def draw_kernel(function: Function) -> Function:
    """An inlined kernel that allocates nothing, and so need not count references to arrays.

    Counting those to the state would cost several times as much as a draw.
    """
    return cast(Function, Kernel(function, _nrt=False, forceinline=True))


@kernel
def seeded_state(seed: int, kinds: int) -> np.ndarray:
    """The state after ``set.seed``, which fills it from a congruential generator."""
    state = np.empty(FIRST + WORDS, np.uint32)
    for step in range(-51, WORDS):
        seed = (69069 * seed + 1) & 0xFFFFFFFF
        if step >= 0:
            state[FIRST + step] = seed
    state[KINDS], state[PLACE] = kinds, WORDS
    return state


@kernel
def _twisted(word: int, following: int, distant: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return distant ^ (joined >> 1) ^ (-(joined & 1) & 0x9908B0DF)


@kernel
def _refill(state: np.ndarray) -> None:
    last = FIRST + WORDS - 1
    for i in range(FIRST, FIRST + WORDS - _SHIFT):
        state[i] = _twisted(state[i], state[i + 1], state[i + _SHIFT])
    for i in range(FIRST + WORDS - _SHIFT, last):
        state[i] = _twisted(state[i], state[i + 1], state[i + _SHIFT - WORDS])
    state[last] = _twisted(state[last], state[FIRST], state[FIRST + _SHIFT - 1])
    state[PLACE] = 0


@kernel
def _tempered(word: int) -> np.uint32:
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return np.uint32(word ^ (word >> 18))


@draw_kernel
def _next_word(state: np.ndarray) -> np.uint32:
    if state[PLACE] >= WORDS:
        _refill(state)
    place = state[PLACE]
    state[PLACE] = place + 1
    return _tempered(state[FIRST + place])


@draw_kernel
def uniform(state: np.ndarray) -> float:
    return max(float(_next_word(state)) * _SCALE, _LEAST)


@kernel
def fill_uniform(state: np.ndarray, out: np.ndarray, low: float, high: float) -> None:
    """Whole runs of words at a time, in a loop that the compiler vectorises."""
    if low == high:  # R draws nothing for an interval of one point.
        out[:] = low
        return
    done = 0
    while done < len(out):
        if state[PLACE] >= WORDS:
            _refill(state)
        count = min(WORDS - state[PLACE], len(out) - done)
        words, run = state[FIRST + state[PLACE] :], out[done:]
        for i in range(count):
            run[i] = low + (high - low) * max(float(_tempered(words[i])) * _SCALE, _LEAST)
        state[PLACE] += count
        done += count


@kernel
def peek(state: np.ndarray, out: np.ndarray) -> None:
    """The uniform number at each place of the state, used or not. Nothing is drawn."""
    for place in range(WORDS):
        out[place] = max(float(_tempered(state[FIRST + place])) * _SCALE, _LEAST)


@kernel
def _covering_mask(count: int) -> int:
    mask = count - 1
    mask |= mask >> 1
    mask |= mask >> 2
    mask |= mask >> 4
    mask |= mask >> 8
    return mask | mask >> 16


@draw_kernel
def index_below(state: np.ndarray, count: int) -> int:
    """A uniform index. Rejection sampling takes the top 16 bits of each word."""
    if state[KINDS] == ROUNDING:
        return int(count * uniform(state))
    mask = _covering_mask(count)
    while True:
        bits = int(_next_word(state)) >> 16
        if mask >= 0xFFFF:
            bits = (bits << 16) | (int(_next_word(state)) >> 16)
        if bits & mask < count:
            return bits & mask


@kernel
def indices_below(state: np.ndarray, count: int, size: int, shrink: bool | np.bool_) -> np.ndarray:
    """`size` draws of `index_below`. With `shrink`, the count falls by one after each.

    A block takes no more numbers than it needs if none is rejected, so none is drawn too many.
    """
    out, numbers, done = np.empty(size, np.int64), np.empty(2 * min(size, _BLOCK)), 0
    while done < size:
        limit, run = count - int(shrink) * done, out[done:]
        mask = _covering_mask(limit)
        tries = min(size - done, _BLOCK, limit - (mask + 1) // 2 if shrink else size)
        wide = mask >= 0xFFFF and state[KINDS] == REJECTION
        fill_uniform(state, numbers[: tries << wide], 0.0, 1.0)
        if state[KINDS] == ROUNDING:
            for i in range(tries):
                run[i] = int((limit - shrink * i) * numbers[i])
            done += tries
            continue
        if wide:
            for i in range(tries):
                run[i] = int(numbers[2 * i] * 65536) << 16 | int(numbers[2 * i + 1] * 65536)
        else:
            for i in range(tries):
                run[i] = int(numbers[i] * 65536)
        kept = 0
        for i in range(tries):
            run[np.uint64(kept)] = index = run[i] & mask
            kept += index + (kept if shrink else 0) < limit
        done += kept
    return out
