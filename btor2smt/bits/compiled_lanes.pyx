# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""`lanes.Lanes` on machine words, which leaves time for a more varied stimulus.

In each run an input has a held value that drifts, and noise on top of it. Both rates differ from
run to run and from input to input, so that some run fills a queue and then drains it.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport abs, calloc, free
from libc.string cimport memset

from btor2smt.bits.compiled_gates cimport AND, FREE, MUX, XOR, Row, Table
from btor2smt.sat.vectors cimport Vector, push

cdef enum:
    WORDS = 4
    TRUE = 2  # a place is twice a gate, plus 1 if negated
    FALSE = 3
    SCRATCH = 0
    PATIENCE = 40  # tries in which no run moves

WIDTH = 64 * WORDS

cdef uint64_t ALL = <uint64_t>-1

cdef struct Bits:
    uint64_t words[WORDS]

cdef struct Source:  # of an input; each field is a set of lanes
    uint64_t held
    uint64_t noisy[2]  # a number of two bits: noise in 1 frame of 2, of 8, of 64, or in none
    uint64_t steady[2]  # likewise: it drifts in 1 frame of 16, of 128 (twice), or in none
    uint64_t blamed  # it is read by a constraint that the last try broke


cdef inline int place(int literal) noexcept:
    return 2 * abs(literal) + (literal < 0)


cdef void* zeroed(size_t count, size_t size) except NULL:
    cdef void* items = calloc(count + 1, size)
    if not items:
        raise MemoryError
    return items


@cython.final
cdef class Lanes:
    cdef Table table
    cdef Bits* values
    cdef Bits* following
    cdef Source* sources
    cdef uint64_t* prints
    cdef Vector steps  # a gate, and the places of a multiplexer's operands
    cdef Vector latch_places  # each one's own, its `init` or 0, and its `next`
    cdef Vector input_gates, rules, rule_starts, rule_inputs
    cdef int gates, constraints, idle
    cdef bint begun
    cdef uint64_t seed
    cdef Bits legal_lanes, moving, started
    cdef list loaded
    cdef readonly list latches, inputs

    def __init__(self, circuit, roots, constraints, wishes=()):
        self.table = circuit.gates.table
        rules, self.loaded = [*constraints, *wishes], []
        self.latches, self.inputs, _ = circuit.support([*roots, *rules])
        self.gates, self.constraints = self.table.count, len(constraints)
        self.values = <Bits*>zeroed(self.gates, sizeof(Bits))
        self.following = <Bits*>zeroed(len(self.latches), sizeof(Bits))
        self.prints = <uint64_t*>zeroed(len(self.latches), sizeof(uint64_t))
        self.sources = <Source*>zeroed(WORDS * len(self.inputs), sizeof(Source))
        self.values[1].words[:] = [ALL, ALL, ALL, ALL]
        for gate in circuit.gates.cone([*roots, *rules, *[latch.next for latch in self.latches]]):
            self.add_steps(gate)
        for latch in self.latches:
            for literal in (latch.gate, latch.init if abs(latch.init) == 1 else 0, latch.next):
                push(&self.latch_places, place(self.table.checked(literal)))
        for gate in self.inputs:
            push(&self.input_gates, self.table.checked(gate))
        positions = {gate: position for position, gate in enumerate(self.inputs)}
        push(&self.rule_starts, 0)
        for rule in rules:
            push(&self.rules, place(rule))
            for gate in filter(positions.__contains__, circuit.gates.cone([rule])):
                push(&self.rule_inputs, positions[gate])
            push(&self.rule_starts, self.rule_inputs.size)

    def __dealloc__(self):
        free(self.values)
        free(self.following)
        free(self.sources)
        free(self.prints)
        free(self.steps.items)
        free(self.latch_places.items)
        free(self.input_gates.items)
        free(self.rules.items)
        free(self.rule_starts.items)
        free(self.rule_inputs.items)

    def start(self, uint64_t seed, holds=None):
        """With `holds`, a test of gates, all runs start in that state, and one with those inputs."""
        cdef int at, word, init
        cdef uint64_t given = 0
        self.seed, self.idle, self.begun = seed, 0, False
        for at in range(len(self.latches)):
            init, self.prints[at] = self.latch_places.items[3 * at + 1], 0
            if holds:
                init = TRUE if holds(self.latch_places.items[3 * at] >> 1) else FALSE
            for word in range(WORDS):
                self.latch(at)[word] = self.read(init, word) if init else self.coin()
        for at in range(self.input_gates.size):
            given = ALL if holds and holds(self.input_gates.items[at]) else 0
            for word in range(WORDS):
                self.choose_rates(&self.sources[WORDS * at + word], word, given)
                self.input(at)[word] = self.drawn(&self.sources[WORDS * at + word])
            if holds:
                self.input(at)[0] ^= (self.input(at)[0] ^ given) & 1
        for word in range(WORDS):
            self.started.words[word] = ALL if holds else 0

    def step(self, int goal=0, int most=1):
        cdef int tried = 0, word
        cdef uint64_t met = 0
        while tried < most and not met and self.idle < PATIENCE:
            if self.begun:
                self.advance()
                self.draw_inputs()
            self.begun = True
            self.evaluate()
            self.judge()
            tried += 1
            for word in range(WORDS if goal else 0):
                met |= self.legal_lanes.words[word] & self.read(self.known(goal), word)
        return tried

    def where(self, int literal):
        cdef Bits lanes
        cdef int word
        for word in range(WORDS):
            lanes.words[word] = self.legal_lanes.words[word] & self.read(self.known(literal), word)
        return int.from_bytes((<char*>lanes.words)[:sizeof(Bits)], "little")

    def moves(self):
        return int.from_bytes((<char*>self.moving.words)[:sizeof(Bits)], "little")

    def ones(self, gates, unsigned int lane):
        cdef int gate
        if lane >= 64 * WORDS:
            raise IndexError(f"there is no lane {lane}")
        cdef int byte = lane >> 3, bit = lane & 7
        return [
            gate for gate in gates if (<char*>&self.values[self.known(gate) >> 1])[byte] >> bit & 1
        ]

    def fingerprints(self):
        """For each latch, a hash of where it has differed from its `init`; 0 if nowhere."""
        return [self.prints[at] for at in range(len(self.latches))]

    def packed(self, ones):
        """The state in which just these latches are 1."""
        ones = set(ones)
        number = sum([(x.gate in ones) << at for at, x in enumerate(self.latches)])
        return number.to_bytes((len(self.latches) + 7) // 8, "little")

    def load(self, list states not None):
        """Puts a packed state in each of the first lanes."""
        cdef int at, lane, count = len(self.latches)
        cdef const unsigned char* bits
        cdef bytes state
        if len(states) > WIDTH or any([len(state) != (count + 7) // 8 for state in states]):
            raise ValueError("the states do not fit the lanes")
        self.loaded = states[:]
        for at in range(count):
            memset(self.latch(at), 0, sizeof(Bits))
        for lane, state in enumerate(states):
            bits = state
            for at in range(count):
                self.latch(at)[lane >> 6] |= <uint64_t>(bits[at >> 3] >> (at & 7) & 1) << (lane & 63)

    def expand(self, ones, dict parents not None):
        """One step from the loaded states, with these inputs 1. Lists and enters the new states."""
        cdef int at, lane, count = len(self.latches)
        cdef unsigned char* bits
        cdef list found = []
        for at in range(self.input_gates.size):
            memset(self.input(at), 0, sizeof(Bits))
        for gate in ones:
            memset(&self.values[self.known(gate) >> 1], 255, sizeof(Bits))
        self.evaluate()
        self.judge()
        for lane in range(len(self.loaded), 64 * WORDS):
            self.legal_lanes.words[lane >> 6] &= ~(1ULL << (lane & 63))
        for at in range(count):
            for lane in range(WORDS):
                self.following[at].words[lane] = self.read(self.latch_places.items[3 * at + 2], lane)
        buffer = bytearray((count + 7) // 8)
        bits = buffer
        for lane in range(len(self.loaded)):
            if self.moving.words[lane >> 6] >> (lane & 63) & 1:
                memset(bits, 0, len(buffer))
                for at in range(count):
                    bits[at >> 3] |= (self.following[at].words[lane >> 6] >> (lane & 63) & 1) << (at & 7)
                if (state := (<char*>bits)[:len(buffer)]) not in parents:
                    parents[state] = self.loaded[lane]
                    found.append(state)
        return found

    cdef int add_steps(self, int gate) except -1:
        cdef Row row = self.table.rows[gate]
        cdef int a = place(row.a), b = place(row.b), c = place(row.c)
        if row.kind == AND:
            self.add_step(gate, a, b, FALSE)
        elif row.kind == MUX:
            self.add_step(gate, a, b, c)
        elif row.kind == XOR:
            self.add_step(gate, a, b ^ 1, b)
        elif row.kind != FREE:
            self.add_step(SCRATCH, a, b ^ 1, b)
            self.add_step(gate, 2 * SCRATCH, c, a)
        return 0

    cdef int add_step(self, int gate, int condition, int then, int otherwise) except -1:
        push(&self.steps, gate)
        push(&self.steps, condition)
        push(&self.steps, then)
        return push(&self.steps, otherwise)

    cdef inline int known(self, int literal) except -1:
        if not 0 < abs(literal) < self.gates:
            raise IndexError(f"gate {literal} is not simulated")
        return place(literal)

    cdef inline uint64_t read(self, int at, int word) noexcept:
        return self.values[at >> 1].words[word] ^ -<uint64_t>(at & 1)

    cdef inline uint64_t* latch(self, int at) noexcept:
        return self.values[self.latch_places.items[3 * at] >> 1].words

    cdef inline uint64_t* input(self, int at) noexcept:
        return self.values[self.input_gates.items[at]].words

    cdef inline uint64_t coin(self) noexcept:
        self.seed += 0x9E3779B97F4A7C15ULL
        return scrambled(self.seed)

    cdef void choose_rates(self, Source* source, int word, uint64_t given) noexcept:
        """The first word's runs treat all inputs alike: few are 1, as a one-hot choice needs."""
        source.held = self.coin() if word else given
        source.noisy[0] = self.coin() if word else 0x00FFFFFFFFFF0000ULL
        source.noisy[1] = self.coin() if word else 0xFFFF000000000000ULL & ~source.noisy[0]
        source.steady[0] = self.coin() if word else ALL
        source.steady[1] = self.coin() if word else ALL

    cdef inline uint64_t drawn(self, Source* source) noexcept:
        cdef uint64_t half = self.coin(), eighth = half & self.coin() & self.coin()
        cdef uint64_t other = self.coin() & self.coin() & self.coin(), last = self.coin()
        cdef uint64_t low = source.noisy[0], high = source.noisy[1]
        cdef uint64_t noise = ~high & (low & eighth | ~low & half) | high & ~low & eighth & other
        low, high = source.steady[0], source.steady[1]
        source.held ^= other & last & ~(low & high) & (~(low | high) | eighth)
        return source.held ^ noise

    cdef void evaluate(self) noexcept:
        cdef int* step = self.steps.items
        cdef int* end = step + self.steps.size
        cdef int word
        cdef uint64_t otherwise
        cdef Bits result
        while step < end:
            for word in range(WORDS):
                otherwise = self.read(step[3], word)
                result.words[word] = otherwise ^ (
                    self.read(step[1], word) & (self.read(step[2], word) ^ otherwise)
                )
            self.values[step[0]] = result
            step += 4

    cdef void judge(self) noexcept:
        """A run moves on if it keeps every rule. Else it tries the frame again."""
        cdef int word, rule, at
        cdef uint64_t broken, stuck, any_moving = 0
        for word in range(WORDS):
            stuck, self.legal_lanes.words[word] = 0, ALL
            for at in range(self.input_gates.size):
                self.sources[WORDS * at + word].blamed = 0
            for rule in range(self.rules.size):
                if broken := ~self.read(self.rules.items[rule], word):
                    stuck |= broken
                    if rule < self.constraints:
                        self.legal_lanes.words[word] = ~stuck
                    for at in range(self.rule_starts.items[rule], self.rule_starts.items[rule + 1]):
                        self.sources[WORDS * self.rule_inputs.items[at] + word].blamed |= broken
            self.moving.words[word] = ~stuck
            any_moving |= ~stuck
        self.idle = 0 if any_moving else self.idle + 1

    cdef void advance(self) noexcept:
        cdef int at, word, init, count = self.latch_places.size // 3
        cdef uint64_t moving, kept
        for word in range(WORDS):
            self.started.words[word] |= self.moving.words[word]
        for at in range(count):
            init = self.latch_places.items[3 * at + 1]
            for word in range(WORDS):
                moving, kept = self.moving.words[word], self.latch(at)[word]
                if not init and ~self.started.words[word]:  # the fault may be in the first state
                    kept ^= ~self.started.words[word] & self.coin()
                kept ^= moving & (kept ^ self.read(self.latch_places.items[3 * at + 2], word))
                self.following[at].words[word] = kept
                if init:
                    self.prints[at] = scrambled(self.prints[at] + (kept ^ self.read(init, word)))
        for at in range(count):
            self.values[self.latch_places.items[3 * at] >> 1] = self.following[at]

    cdef void draw_inputs(self) noexcept:
        cdef int at, word
        cdef uint64_t value, fresh
        cdef Source* source
        for at in range(self.input_gates.size):
            for word in range(WORDS):
                source, value = &self.sources[WORDS * at + word], self.input(at)[word]
                fresh = self.drawn(source)
                if source.blamed and word:
                    fresh ^= source.blamed & self.coin() & self.coin()
                self.input(at)[word] ^= (self.moving.words[word] | source.blamed) & (value ^ fresh)


cdef inline uint64_t scrambled(uint64_t bits) noexcept:
    """A bijection that keeps 0, and lets each bit reach all others."""
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93ULL
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93ULL
    return bits ^ bits >> 32
