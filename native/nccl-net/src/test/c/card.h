/* What the scenarios know of the double in card.c. */

enum {
    FAILING_BYTES = 17777,             /* a piece of this length ends with an error */
    UNREACHABLE_BYTES = 17778,         /* a piece of this length never ends, and an error comes as an event */
    SLOW_REGISTRATION_BYTES = 33 << 20 /* a registration of this length waits while hold_registration is set */
};

struct card_state {
    _Atomic int live_registrations, flushes, eager_copies_into_gpu, eager_sends_from_gpu;
    _Atomic int overtaking_writes, refused_cancellations;
    _Atomic int hold_registration, registration_is_held, hold_close;
};
